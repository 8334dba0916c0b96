#include "driver/hand_offs/hand_off_shape.h"

namespace wavecnt::inline driver {
namespace {

constexpr int kWidestFlag = 8;

bool IsMarkedAsAtomic(const Operation& op) { return op.Has(Trait::kAtomic) || op.scope != Scope::kNone; }

// A slot in a list is compared with a bound, and a swap of a place that data names claims an item.
bool CountsArrivals(const Operation& op, const AccessSteering& access, const ReadUse& use) {
  return op.Has(Trait::kAtomic) && !op.traits.HasAny({Trait::kFloatAtomic, Trait::kComparesAndSwaps}) &&
         use.is_tested_for_equality && !access.by_data;
}

bool MayHoldFlag(const Operation& op, const AccessSteering& access) {
  return op.access_bytes <= kWidestFlag && !op.Has(Trait::kFloatAtomic) && !access.sends_data;
}

}  // namespace

bool MayHandOff(const Program& program, const Function& code, SignalReads& reads) {
  bool writes = false;
  bool has_read = false;
  for (const Block& block : code.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      writes = writes || WritesGlobalMemory(op);
      has_read = has_read || ReadsGlobalMemory(op);
      if (writes && has_read) return true;
    }
  }
  return has_read && !FindPolls(program, code, reads).empty();
}

HandOffShape::HandOffShape(const Program& program, const Steering& steering, SignalReads& reads) {
  PointerSet awaited = 0;
  PointerSet read = 0;
  for (const auto& [at, access] : steering.accesses) {
    const Operation& op = program.op(at);
    if (WritesGlobalMemory(op)) written |= access.pointers;
    if (!ReadsGlobalMemory(op)) continue;
    const bool may_signal = IsMarkedAsAtomic(op) && op.access_bytes <= kWidestFlag;
    const bool is_signal = reads.Polls(at) || (may_signal && CountsArrivals(op, access, reads.Of(at)));
    if (reads.Polls(at)) polls.push_back(at);
    if (is_signal) {
      signals.push_back(at);
      awaited |= access.pointers;
    }
    if (is_signal || (may_signal && reads.Of(at).is_tested)) {
      signalled |= access.pointers;
    } else if (op.Has(Trait::kLoad)) {
      data_reads.push_back(at);
      read |= access.pointers;
    }
  }
  for (const auto& [at, access] : steering.accesses) {
    const Operation& op = program.op(at);
    if (!WritesGlobalMemory(op)) continue;
    const bool is_awaited = (access.pointers & awaited) != 0 &&
                            (op.Has(Trait::kAtomic) || IsMarkedAsAtomic(op) || (access.pointers & read) == 0);
    const bool is_for_others = op.Has(Trait::kStore) && op.scope >= Scope::kDevice && !access.by_thread &&
                               !access.by_data && (access.pointers & (read | signalled)) == 0;
    if (MayHoldFlag(op, access) && (is_awaited || is_for_others)) {
      flags.push_back(at);
    } else if (std::ranges::count(signals, at) == 0) {
      data_writes.push_back(at);
      exchanged |= access.pointers & read;
    }
  }
}

}  // namespace wavecnt::inline driver
