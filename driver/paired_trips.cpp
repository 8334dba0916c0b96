#include "driver/paired_trips.h"

#include <fmt/core.h>

#include <set>

#include "analysis/call_trees.h"
#include "kernel/wording.h"
#include "reports/diff/alignment.h"

namespace wavecnt::inline driver {
namespace {

Outline OutlineWithCallees(const Side& side) {
  const std::vector<std::vector<uint32_t>> trees = CallTrees(side.program(), {side.index});
  std::vector<uint32_t> instructions;
  for (const uint32_t function : trees.front()) {
    for (const Block& block : side.program().functions[function].blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) instructions.push_back(at);
    }
  }
  return OutlineOf(side.program(), side.function(), side.version->loops, instructions);
}

}  // namespace

std::vector<TripCount> PairedTrips::Of(const Side& side) {
  std::vector<TripCount> trips;
  for (size_t index = 0; index < given_.size(); ++index) {
    if (LoopsNamed(side.program(), side.version->loops, given_[index].label).empty()) continue;
    is_used_[index] = true;
    trips.push_back(given_[index]);
  }
  return trips;
}

std::vector<TripCount> PairedTrips::After(const Side& before, const Side& after) {
  if (given_.empty()) return {};
  const Outline old_outline = OutlineWithCallees(before);
  const Alignment alignment(old_outline, OutlineWithCallees(after));
  std::set<uint32_t> old_loops;  // By the headers that they now have.
  for (const OutlineRow& row : old_outline) old_loops.insert(alignment.LoopAfter(row.loop));
  std::vector<TripCount> trips;
  for (size_t index = 0; index < given_.size(); ++index) {
    const TripCount& trip = given_[index];
    const auto add = [&](uint32_t header) {
      is_used_[index] = true;
      trips.push_back({JumpName(after.program(), header), trip.count, header});
    };
    for (const uint32_t loop : LoopsNamed(before.program(), before.version->loops, trip.label)) {
      if (const uint32_t twin = alignment.LoopAfter(before.version->loops[loop].header); twin != kNowhere) add(twin);
    }
    for (const uint32_t loop : LoopsNamed(after.program(), after.version->loops, trip.label)) {
      if (const uint32_t header = after.version->loops[loop].header; !old_loops.contains(header)) add(header);
    }
  }
  return trips;
}

void PairedTrips::RequireAllUsed(const std::string& path) const {
  for (size_t index = 0; index < given_.size(); ++index) {
    if (!is_used_[index])
      throw InputError(path, 0, fmt::format("--trip: no loop has the label '{}'", given_[index].label));
  }
}

}  // namespace wavecnt::inline driver
