#include "verifier/perf/load_sources.h"

#include <tuple>
#include <utility>
#include <vector>

#include "models/barriers.h"
#include "verifier/perf/lockstep.h"
#include "verifier/perf/memory_order.h"

namespace wavecnt::inline verifier {
namespace {

// Whether it may change memory, or tell anything outside the workgroup how far the wave has got.
bool MayWriteOrTell(const Instruction& instruction) {
  const Operation& op = *instruction.op;
  if (instruction.transfer == Transfer::kEnd || IsQuiet(op) || IsWorkgroupBarrier(op)) return false;
  if (op.HasBranchOffset()) return !kLocalTransfers.Has(instruction.transfer);
  const Traffic traffic = TrafficOf(op);
  return traffic == Traffic::kOrdering || (traffic == Traffic::kWrite && !op.IsLds());
}

bool MayReadLds(const Instruction& instruction) {
  using enum Trait;
  const Operation& op = *instruction.op;
  if (!kLocalTransfers.Has(instruction.transfer)) return instruction.transfer != Transfer::kEnd;
  if (op.IsLds()) return TrafficOf(op) != Traffic::kWrite;
  return op.unit == Unit::kParamLoad || op.events.HasAny({Event::kFlatLds, Event::kAsyncStore}) ||
         op.traits.HasAny({kStoresFromLds, kTensor, kReadsLdsDirect, kInterpolate});
}

// Other workgroups, or some waves only, meet at these, so the code up to the next barrier is not all that matters.
bool IsOtherBarrier(const Operation& op) {
  return (op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait)) && !IsWorkgroupBarrier(op);
}

// What a wave has done since it came to a barrier.
struct SinceBarrier {
  bool is_past = false;
  bool has_written = false;
  bool may_have_load = false;  // A wait, or a full counter, may have let the load land.
  bool may_have_read_it = false;

  void Step(const Instruction& instruction) {
    const Operation& op = *instruction.op;
    has_written = has_written || MayWriteOrTell(instruction);
    may_have_load =
        may_have_load || op.IsVmem() || op.IsCall() || op.waits.counters().HasAny({Counter::kLoad, Counter::kAsync});
    may_have_read_it = may_have_read_it || (may_have_load && MayReadLds(instruction));
  }
  auto Key() const { return std::tuple(is_past, has_written, may_have_load, may_have_read_it); }
};

// ... and what any may do before it passes the next.
struct UpToNextBarrier {
  bool writes = false;
  bool writes_before_barrier = false;
  bool reads_before_end = false;

  bool IsSafe() const { return !writes || (!writes_before_barrier && !reads_before_end); }
};

UpToNextBarrier FollowFrom(const Program& program, const Function& function, uint32_t first_block, uint32_t barrier) {
  UpToNextBarrier found;
  std::set<std::pair<uint32_t, decltype(SinceBarrier().Key())>> seen;
  std::vector<std::tuple<uint32_t, uint32_t, SinceBarrier>> work = {{first_block, barrier, {}}};
  while (!work.empty()) {
    auto [index, at, since] = work.back();
    work.pop_back();
    const Block& block = function.blocks[index];
    for (; at < block.end; ++at) {
      const Operation& op = program.op(at);
      const bool waits_for_all = IsWorkgroupBarrier(op) && !op.Is(Special::kBarrierSignal);
      since.Step(program.instructions[at]);
      if (IsOtherBarrier(op) || (waits_for_all && std::exchange(since.is_past, true))) break;
    }
    found.writes = found.writes || since.has_written;
    if (at < block.end) {
      found.writes_before_barrier = found.writes_before_barrier || since.has_written;
      continue;
    }
    if (block.successors.empty()) found.reads_before_end = found.reads_before_end || since.may_have_read_it;
    for (const Edge edge : block.successors) {
      if (seen.emplace(edge.block, since.Key()).second)
        work.emplace_back(edge.block, function.blocks[edge.block].begin, since);
    }
  }
  return found;
}

}  // namespace

bool IsWorkgroupBarrier(const Operation& op) {
  const bool is_half = op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait);
  return op.Is(Special::kBarrier) || (is_half && static_cast<int16_t>(op.immediate) == -1);
}

std::set<uint32_t> BarriersOpenToLoads(const Program& program, const Function& function) {
  if (!CanFaultAtBarrier(program.target)) return {};
  std::set<uint32_t> open;
  bool is_any_followed_by_write = false;
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    for (uint32_t at = function.blocks[index].begin; at < function.blocks[index].end; ++at) {
      // A callee may have barriers of its own, and write after them.
      const Transfer transfer = program.instructions[at].transfer;
      if (!kLocalTransfers.Has(transfer) && transfer != Transfer::kEnd) return {};
      if (!IsWorkgroupBarrier(program.op(at)) || program.op(at).Is(Special::kBarrierWait)) continue;
      const UpToNextBarrier next = FollowFrom(program, function, index, at);
      is_any_followed_by_write = is_any_followed_by_write || next.writes;
      if (next.IsSafe()) open.insert(at);
    }
  }
  if (is_any_followed_by_write && !open.empty() && !MeetAtSameBarriers(program, function)) open.clear();
  return open;
}

}  // namespace wavecnt::inline verifier
