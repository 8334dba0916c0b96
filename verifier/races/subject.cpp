#include "verifier/races/subject.h"

#include <algorithm>
#include <utility>

#include "analysis/dataflow.h"
#include "analysis/graph.h"
#include "verifier/races/ordering.h"

namespace wavecnt::inline verifier {
namespace {

// Before gfx11 the aperture may also come from a hardware register, or from the queue.
bool MayMakeFlatAddress(const Program& program, const Function& function, const Operation& op) {
  constexpr int kMemoryBases = 15;
  if (op.Is(Special::kGetRegister))
    return HardwareRegister(op).id == kMemoryBases && !program.target.Has(Capability::kHalfRegisters);
  if (program.target.Has(Capability::kApertureInQueue))
    return function.descriptor && function.descriptor->lds_bytes > 0;
  return (op.IsSalu() || op.IsValu()) && UsesAperture(op, Ingredient::Kind::kLdsAperture);
}

// Which counters may hold an access.
struct BusyProblem {
  using State = Counters;

  static State Entry() { return {}; }
  static bool Join(State& into, State from) { return std::exchange(into, into | from) != into; }
  void Transfer(const Block& block, State& busy) const {
    for (uint32_t at = block.begin; at < block.end; ++at) Step(at, busy);
  }
  void Step(uint32_t at, State& busy) const {
    const Operation& op = subject.program().op(at);
    for (const Counter counter : op.waits.counters()) {
      if (op.waits[counter] == 0) busy.Remove(counter);
    }
    if (op.IsMemory() && subject.IsAccess(op)) busy.Add(subject.queues()[kAccessEvents[TouchOf(op, at).queue]].counter);
  }

  const RaceSubject& subject;
};

}  // namespace

RaceSubject::RaceSubject(const Program& program, const Function& function)
    : program_(program), function_(function), queues_(program.target, function.memory_ordered()) {
  const bool may_be_flat = program.traits.Has(Trait::kGenericFlat) && !program.target.flat_is_global;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; may_be_flat && at < block.end; ++at)
      makes_flat_addresses_ = makes_flat_addresses_ || MayMakeFlatAddress(program, function, program.op(at));
  }
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      has_split_barriers_ = has_split_barriers_ || op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait);
      if (!op.IsMemory() || !IsAccess(op)) continue;
      accesses_.push_back(at);
      direct_counters_.AddIf(op.Has(Trait::kLoadsToLds), queues_[kAccessEvents[TouchOf(op, at).queue]].counter);
    }
  }
  std::ranges::sort(accesses_);
  accesses_.erase(std::ranges::unique(accesses_).begin(), accesses_.end());
}

// An access, a barrier, or code that may be either.
bool RaceSubject::IsLandmark(uint32_t at) const {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  if (op.IsValu()) return false;
  const bool is_followed = kLocalTransfers.Has(instruction.transfer) || instruction.transfer == Transfer::kEnd ||
                           instruction.transfer == Transfer::kSubroutineCall ||
                           instruction.transfer == Transfer::kSubroutineReturn;
  return !is_followed || op.unit == Unit::kUnknown || IsBarrier(op) || (op.IsMemory() && IsAccess(op));
}

// For each block, the first instruction that no landmark can follow.
std::vector<uint32_t> RaceSubject::QuietFrom() const {
  const std::vector<Block>& blocks = function_.blocks;
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<uint32_t> quiet_from(blocks.size());
  std::vector<uint32_t> work;
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    uint32_t end = blocks[index].end;
    while (end > blocks[index].begin && !IsLandmark(end - 1)) --end;
    quiet_from[index] = end;
    if (end > blocks[index].begin) work.insert(work.end(), predecessors[index].begin(), predecessors[index].end());
  }
  while (!work.empty()) {
    const uint32_t index = work.back();
    work.pop_back();
    if (std::exchange(quiet_from[index], kNowhere) != kNowhere)
      work.insert(work.end(), predecessors[index].begin(), predecessors[index].end());
  }
  return quiet_from;
}

// Whether it waits on one of these counters, or makes what is on one older.
bool RaceSubject::Moves(const Operation& op, Counters counters) const {
  if (op.waits.counters().HasAny(counters) || (op.waits[Counter::kVmVsrc] == 0 && counters.Has(Counter::kDs)))
    return true;
  return op.IsMemory() && std::ranges::any_of(kAccessEvents, [&](Event event) {
           return counters.Has(queues_[event].counter) && queues_[event].in_order_with.HasAny(op.events);
         });
}

LaneSlice RaceSubject::SliceOf(const std::set<uint32_t>& stores, bool is_for_tuning) const {
  const std::vector<uint32_t> quiet_from = QuietFrom();
  const BusyProblem problem = {*this};
  std::vector<Counters> busy = Solve(function_.blocks, problem);
  const auto interest = [&](uint32_t block, uint32_t at) {
    const Operation& op = program_.op(at);
    const Counters before = busy[block] | (is_for_tuning ? direct_counters_ : Counters());
    problem.Step(at, busy[block]);
    if (at >= quiet_from[block] && !is_for_tuning) return Watch::kNone;
    if (IsLandmark(at))
      return stores.contains(at) ? Watch::kData : op.IsMemory() || IsBarrier(op) ? Watch::kAddresses : Watch::kIssue;
    return Moves(op, before) || (is_for_tuning && op.IsVmem()) ? Watch::kIssue : Watch::kNone;
  };
  return {program_, function_, interest, !stores.empty()};
}

}  // namespace wavecnt::inline verifier
