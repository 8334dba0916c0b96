// lane-range: code that was written for a wave of twice the size. The hardware ignores the upper bits of a lane's
// number, and code relies on that to rotate lanes, or to use a thread's id as it is. So an instruction is reported only
// if every lane of the first wave names a lane in the half that is not there.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "verifier/validity/lane_indices.h"
#include "verifier/validity/taint.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline verifier {
namespace {

// The lane that this one names.
KnownBits NamedLane(const Operation& op, BlockPlace place, uint32_t lane, LaneIndices& indices) {
  if (op.IsLds()) {
    const KnownBits address = indices.BitsOf(op.Find(Role::kAddress).first, place, lane);
    const KnownBits offset = KnownBits::Of(static_cast<uint32_t>(op.immediate));
    return Propagate(Primitive::kShiftRight, Propagate(Primitive::kAdd, address, offset, {}), KnownBits::Of(2), {});
  }
  if (op.constants[1]) return KnownBits::Of(static_cast<uint32_t>(*op.constants[1]));
  const RegisterRange selector = op.Find(Role::kSource1);
  return selector.empty() ? KnownBits() : indices.BitsOf(selector.first, place, lane);
}

// By instruction, what the first lane names.
std::map<uint32_t, KnownBits> SelectionsOfAbsentLanes(const Check& check, std::vector<BlockPlace> places) {
  const auto size = static_cast<uint32_t>(check.program.target.wave_size);
  LaneIndices indices(check.program, check.function);
  std::map<uint32_t, KnownBits> by_first_lane;
  for (uint32_t lane = 0; lane < size && !places.empty(); ++lane) {
    std::erase_if(places, [&](BlockPlace place) {
      const KnownBits named = NamedLane(check.program.op(place.at), place, lane, indices);
      const bool is_absent = named.least() >= size && named.most() < 2 * size;
      if (is_absent) by_first_lane.try_emplace(place.at, named);
      return !is_absent || !check.Wants(Rule::kLaneRange, place.at);
    });
  }
  std::erase_if(by_first_lane,
                [&](const auto& entry) { return std::ranges::count(places, entry.first, &BlockPlace::at) == 0; });
  return by_first_lane;
}

std::string AbsentLaneMessage(const Operation& op, KnownBits named, int size) {
  const bool writes = op.Is(Special::kWriteLane);
  const std::string lane =
      named.is_exact() ? fmt::format("lane {}", named.value) : fmt::format("a lane from {} up", size);
  if (op.IsLds()) return fmt::format("every lane names one that a wave of {} lacks, as lane 0 names {}", size, lane);
  return fmt::format("this {} {}, which a wave of {} lacks", writes ? "writes" : "reads", lane, size);
}

}  // namespace

void CheckLaneRange(const Check& check, const Inventory& inventory, Findings& findings) {
  if (inventory.lane_selections.empty()) return;
  const Program& program = check.program;
  const int size = program.target.wave_size;
  const std::string advice = "the number wraps round, so take the width from the wave's size";
  const bool is_size_guessed = program.target.HasBothWaveSizes() && program.link->descriptors.empty();
  const auto add = [&](Finding finding) {
    if (is_size_guessed) finding.evidence = Evidence::kConditional;
    findings.push_back(std::move(finding));
  };
  const std::map<uint32_t, KnownBits> absent = SelectionsOfAbsentLanes(check, inventory.lane_selections);
  TaintQuery query = {TaintCertainty::kSomePath};
  for (const auto& [at, named] : absent) {
    const Operation& op = program.op(at);
    if (op.Is(Special::kWriteLane)) {
      add({.rule = Rule::kLaneRange, .instruction = at, .message = AbsentLaneMessage(op, named, size) + "; " + advice});
    } else {
      query.sources.push_back({at, op.Find(Role::kDestination)});
    }
  }
  if (query.sources.empty()) return;
  for (const TaintUse& use : FindTaintUses(program, check.function, std::move(query))) {
    add(TaintFinding(Rule::kLaneRange, use, AbsentLaneMessage(program.op(use.origin), absent.at(use.origin), size),
                     advice));
  }
}

// There is no wider wave that code for a wave of 64 could have been written for.
bool MayShuffleBeyondWave(const Program& program, const Function& kernel) {
  if (program.target.wave_size != 32) return false;
  LaneIndices indices(program, kernel);
  return std::ranges::any_of(TakeInventory(program, kernel).lane_selections, [&](BlockPlace place) {
    const Operation& op = program.op(place.at);
    if (!op.IsLds()) return false;
    const KnownBits named = NamedLane(op, place, 0, indices);
    return !named.is_exact() && named.most() >= 32;
  });
}

}  // namespace wavecnt::inline verifier
