#include "verifier/races/subject.h"

#include <algorithm>
#include <utility>

#include "analysis/arguments.h"
#include "analysis/call_trees.h"
#include "analysis/dataflow.h"
#include "analysis/functions.h"
#include "analysis/graph.h"
#include "kernel/metadata.h"
#include "verifier/races/ordering.h"
#include "verifier/races/return_addresses.h"

namespace wavecnt::inline verifier {
namespace {

// Where in memory a kernel can read the place of LDS among flat addresses: offsets in the queue or in the arguments.
std::vector<int64_t> OffsetsOfAperture(const Function& function, const KernelMetadata* metadata) {
  constexpr int64_t kInQueue = 0x40;
  std::vector<int64_t> offsets;
  int64_t first_hidden = INT64_MAX;
  if (function.descriptor && function.descriptor->queue_pointer) offsets.push_back(kInQueue);
  for (size_t index = 0; metadata != nullptr && index < metadata->arguments.size(); ++index) {
    const KernelArgument& argument = metadata->arguments[index];
    if (argument.kind.starts_with("hidden_")) first_hidden = std::min<int64_t>(first_hidden, argument.offset);
    // A callee is given a pointer to the hidden arguments.
    if (argument.kind == "hidden_shared_base")
      offsets.insert(offsets.end(), {argument.offset, argument.offset - first_hidden});
  }
  return offsets;
}

// Before gfx11 the aperture may also come from a hardware register.
bool MayReadAperture(const Target& target, const Operation& op, const std::vector<int64_t>& offsets) {
  constexpr int kMemoryBases = 15;
  if (op.Is(Special::kGetRegister))
    return HardwareRegister(op).id == kMemoryBases && !target.Has(Capability::kHalfRegisters);
  if (!op.IsSmem()) return op.Has(Trait::kReadsLdsAperture);
  const int64_t first = ScalarOffsetBytes(target, op);
  return std::ranges::any_of(offsets,
                             [&](int64_t offset) { return first <= offset && offset < first + op.access_bytes; });
}

// Before gfx10 MODE has the bits that switch register indexing and VSKIP on. Only their own instructions are followed.
bool MaySwitchModeOn(const Target& target, const Operation& op) {
  if (!op.Is(Special::kSetRegister) || target.Has(Capability::kWave32)) return false;
  const HardwareRegister written(op);
  return written.id == HardwareRegister::kMode && std::ranges::any_of(std::array{27, 28}, [&](int bit) {
           return written.Covers(bit) && (op.constants[0].value_or(-1) >> (bit - written.offset) & 1) != 0;
         });
}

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
      if (LeadsOutOfSight(block, at) || MaySwitchModeOn(program.target, op))
        way_out_of_sight_ = std::min(way_out_of_sight_, at);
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
  std::ranges::sort(accesses_);
  accesses_.erase(std::ranges::unique(accesses_).begin(), accesses_.end());
}

// Compilers read the aperture to make a flat address of LDS. Without that, one could still be passed in or be stored.
void RaceSubject::FindFlatAddresses() {
  const Target& target = program_.target;
  // Before gfx9 all of memory is reached by flat_*, which is global by default, and not only by the user's word.
  const bool is_global_by_default = target.Has(Capability::kApertureInQueue);
  if (target.flat_is_global && !is_global_by_default) return;
  const std::vector<int64_t> offsets = OffsetsOfAperture(function_, MetadataOf(program_, function_));
  bool reads_aperture = false;
  uint32_t first_flat = kNowhere;
  for (const Block& block : function_.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      reads_aperture = reads_aperture || MayReadAperture(target, program_.op(at), offsets);
      if (program_.op(at).Has(Trait::kGenericFlat)) first_flat = std::min(first_flat, at);
    }
  }
  makes_flat_addresses_ = reads_aperture && !target.flat_is_global;
  if (target.flat_is_global ? reads_aperture : !reads_aperture) doubtful_flat_access_ = first_flat;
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
      return instruction.op->unit == Unit::kUnknown;
  }
}

// An access, a barrier, or code that may be either.
bool RaceSubject::IsLandmark(const Block& block, uint32_t at) const {
  const Operation& op = program_.op(at);
  return IsAccess(op) || IsBarrier(op) || LeadsOutOfSight(block, at);
}

std::vector<uint32_t> RaceSubject::QuietFrom() const {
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

LaneSlice RaceSubject::Slice(const std::set<uint32_t>& stores) const {
  const std::vector<uint32_t> quiet_from = QuietFrom();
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
  return {program_, function_, interest, !stores.empty()};
}

}  // namespace wavecnt::inline verifier
