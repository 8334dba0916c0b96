#include "verifier/races/subject.h"

#include <algorithm>
#include <utility>

#include "analysis/aperture.h"
#include "analysis/arguments.h"
#include "analysis/call_trees.h"
#include "analysis/dataflow.h"
#include "analysis/functions.h"
#include "analysis/graph.h"
#include "analysis/known_forms.h"
#include "verifier/races/ordering.h"
#include "verifier/races/return_addresses.h"

namespace wavecnt::inline verifier {
namespace {

// Firmware that preloads the arguments skips the header, so that must do nothing but load them likewise. Returns its
// first instruction that does more, or kNowhere.
uint32_t OddityOfPreloadHeader(const Program& program, const Function& function) {
  const std::optional<uint64_t> end = EndOfPreloadHeader(program, function);
  if (!end || !function.Contains(program.InstructionAt(*end, function.entry()))) return kNowhere;
  const Descriptor& descriptor = *function.descriptor;
  const auto distance = [&](RegisterRange base) {
    return base.first == descriptor.kernarg_pointer ? std::optional(0U) : std::nullopt;
  };
  const auto number = [](RegisterRange /*offset*/) { return std::optional<uint32_t>(); };
  for (uint32_t at = function.entry(); at != kNowhere && program.instructions[at].address < *end;
       at = program.Following(at)) {
    const Operation& op = program.op(at);
    if (op.flow == Flow::kBranch)
      return program.instructions[at].target == program.InstructionAt(*end, at) ? kNowhere : at;
    const std::optional<uint32_t> offset = LoadedArgument(program.target, op, distance, number);
    const bool preloads = offset && offset == PreloadedArgument(descriptor, op.Find(Role::kDestination).first);
    if (!preloads && !op.IsPadding() && !op.Is(Special::kTrap)) return at;
  }
  return kNowhere;
}

// Of a long chain of functions that run into one another, the graphs of the later ones stop at the next.
bool RunsOnUnseen(const Program& program, const Block& block) {
  const uint32_t last = block.end - 1;
  const uint32_t next = program.op(last).CanFallThrough() ? program.FallThrough(last) : kNowhere;
  return next != kNowhere && program.instructions[next].is_declared &&
         std::ranges::all_of(block.successors, &Edge::taken);
}

// Which counters may hold an access.
struct BusyProblem {
  using State = Counters;

  static State Entry() { return {}; }
  static bool Join(State& into, State from) {
    const State either = into | from;
    return std::exchange(into, either) != either;
  }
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
    : program_(program),
      with_callees_(function.callable ? std::nullopt : WithCallees(program, function)),
      function_(with_callees_ ? *with_callees_ : function),
      queues_(program.target, function.memory_ordered()) {
  if (program.traits.Has(Trait::kGenericFlat)) FindFlatAddresses();
  for (const Block& block : function_.blocks) {
    instructions_ += block.end - block.begin;
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      has_split_barriers_ = has_split_barriers_ || op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait);
      has_named_barriers_ = has_named_barriers_ || op.Is(Special::kBarrierJoin) || op.Is(Special::kBarrierInit);
      if (LeadsOutOfSight(block, at)) way_out_of_sight_ = std::min(way_out_of_sight_, at);
      if (!IsAccess(op)) continue;
      accesses_.push_back(at);
      has_direct_loads_ = has_direct_loads_ || op.Has(Trait::kLoadsToLds);
    }
  }
  way_out_of_sight_ = std::min(
      {way_out_of_sight_, ChangeOfReturnAddress(program, function_.blocks), OddityOfPreloadHeader(program, function_)});
  for (const Gap& gap : function_.gaps) way_out_of_sight_ = std::min(way_out_of_sight_, gap.instruction);
  // A pixel shader that only interpolates has nothing to race with.
  if (std::ranges::all_of(accesses_, [&](uint32_t at) { return program.op(at).Has(Trait::kInterpolate); }))
    accesses_.clear();
  if (!accesses_.empty()) way_out_of_sight_ = std::min(way_out_of_sight_, FirstUnknownForm(program, function_));
  std::ranges::sort(accesses_);
  accesses_.erase(std::ranges::unique(accesses_).begin(), accesses_.end());
}

// Compilers read the aperture to make a flat address of LDS. Without that, one could still be passed in or be stored.
void RaceSubject::FindFlatAddresses() {
  if (program_.target.flat_is_global && !MayMistakeFlatForGlobal(program_, function_)) return;
  makes_flat_addresses_ = !program_.target.flat_is_global && ReadsAperture(program_, function_);
  if (makes_flat_addresses_) return;
  for (const Block& block : function_.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (program_.op(at).Has(Trait::kGenericFlat)) doubtful_flat_access_ = std::min(doubtful_flat_access_, at);
    }
  }
}

bool RaceSubject::LeadsOutOfSight(const Block& block, uint32_t at) const {
  const Instruction& instruction = program_.instructions[at];
  switch (instruction.transfer) {
    case Transfer::kUnknown:
      return true;
    case Transfer::kCall:
    case Transfer::kTailCall:
    case Transfer::kReturn:
    case Transfer::kSubroutineCall:
    case Transfer::kSubroutineReturn:
      return !EntersCallee(block);
    default:
      return instruction.op->unit == Unit::kUnknown || (at + 1 == block.end && RunsOnUnseen(program_, block));
  }
}

// An access, a barrier, or code that may be either.
bool RaceSubject::IsLandmark(const Block& block, uint32_t at) const {
  const Operation& op = program_.op(at);
  return IsAccess(op) || IsBarrier(op) || LeadsOutOfSight(block, at);
}

const std::vector<uint32_t>& RaceSubject::QuietFrom() const {
  if (quiet_from_.empty()) quiet_from_ = FindQuietPlaces();
  return quiet_from_;
}

std::vector<bool> RaceSubject::BlocksBeforeWrites() const {
  const std::vector<Block>& blocks = function_.blocks;
  const auto may_write = [&](const Block& block, uint32_t at) {
    const Operation& op = program_.op(at);
    return IsLandmark(block, at) && (!op.IsLds() || TouchOf(op, at).use != AccessKind::kRead);
  };
  std::vector<uint32_t> work;
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    uint32_t at = blocks[index].begin;
    while (at < blocks[index].end && !may_write(blocks[index], at)) ++at;
    if (at < blocks[index].end) work.push_back(index);
  }
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<bool> is_before(blocks.size());
  while (!work.empty()) {
    const uint32_t index = work.back();
    work.pop_back();
    if (is_before[index]) continue;
    is_before[index] = true;
    work.insert(work.end(), predecessors[index].begin(), predecessors[index].end());
  }
  return is_before;
}

const LoopNest& RaceSubject::Loops() const {
  if (!loops_) loops_.emplace(function_.blocks);
  return *loops_;
}

std::vector<uint32_t> RaceSubject::FindQuietPlaces() const {
  const std::vector<Block>& blocks = function_.blocks;
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<uint32_t> quiet_from(blocks.size());
  std::vector<uint32_t> work;
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    uint32_t end = blocks[index].end;
    while (end > blocks[index].begin && !IsLandmark(blocks[index], end - 1)) --end;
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

LaneSlice& RaceSubject::Slice(const std::set<uint32_t>& stores) const {
  if (const auto found = slices_.find(stores); found != slices_.end()) return found->second;
  const std::vector<uint32_t>& quiet_from = QuietFrom();
  const BusyProblem problem = {*this};
  std::vector<Counters> busy = Solve(function_.blocks, problem);
  const auto interest = [&](uint32_t block, uint32_t at) {
    const Operation& op = program_.op(at);
    const Counters before = busy[block];
    problem.Step(at, busy[block]);
    if (at >= quiet_from[block]) return Watch::kNone;
    if (IsLandmark(function_.blocks[block], at))
      return stores.contains(at) ? Watch::kData : IsAccess(op) || IsBarrier(op) ? Watch::kAddresses : Watch::kIssue;
    return Moves(op, before) ? Watch::kIssue : Watch::kNone;
  };
  return slices_.try_emplace(stores, program_, function_, interest, !stores.empty()).first->second;
}

}  // namespace wavecnt::inline verifier
