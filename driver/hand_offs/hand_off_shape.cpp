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

bool HaveOneAddress(const Operation& a, const Operation& b) {
  const auto is_in_b = [&](const Operand& operand) {
    const bool is_address =
        operand.role == Role::kAddress || operand.role == Role::kDescriptor || operand.role == Role::kOffset;
    return !is_address || std::ranges::any_of(b.operands, [&](const Operand& other) {
      return other.role == operand.role && other.registers == operand.registers;
    });
  };
  return a.immediate == b.immediate && a.access_bytes == b.access_bytes && std::ranges::all_of(a.operands, is_in_b);
}

// Whether a store to the load's very address follows soon.
bool IsWrittenBack(const Program& program, uint32_t load) {
  constexpr uint32_t kFurthest = 128;
  const Operation& read = program.op(load);
  const RegisterRange address = read.Find(Role::kAddress);
  for (uint32_t at = load; at != kNowhere && at < load + kFurthest && !program.op(at).Writes(address);
       at = program.FallThrough(at)) {
    if (program.op(at).Has(Trait::kStore) && WritesGlobalMemory(program.op(at)) && HaveOneAddress(read, program.op(at)))
      return true;
  }
  return false;
}

// Whether a path leads from a write through these pointers to a barrier.
bool ReachesBarrier(const Program& program, const Function& code, const Steering& steering, PointerSet pointers) {
  std::vector<bool> follows_write(code.blocks.size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t index = 0; index < code.blocks.size(); ++index) {
      const Block& block = code.blocks[index];
      bool is_written = follows_write[index];
      for (uint32_t at = block.begin; at < block.end; ++at) {
        const Operation& op = program.op(at);
        if (is_written && op.ArrivesAtBarrier()) return true;
        const auto access = WritesGlobalMemory(op) ? steering.accesses.find(at) : steering.accesses.end();
        is_written = is_written || (access != steering.accesses.end() && (access->second.pointers & pointers) != 0);
      }
      for (const Edge edge : block.successors) {
        if (!is_written || follows_write[edge.block]) continue;
        follows_write[edge.block] = true;
        has_grown = has_grown || edge.block <= index;
      }
    }
  }
  return false;
}

}  // namespace

bool MaySignal(const Program& program, const Function& code, SignalReads& reads) {
  const auto may_be_flag = [](const Operation& op) {
    return (ReadsGlobalMemory(op) || WritesGlobalMemory(op)) && IsMarkedAsAtomic(op) && op.access_bytes <= kWidestFlag;
  };
  return program.HasOperation(code, may_be_flag) || !FindPolls(program, code, reads).empty();
}

bool IsCommonStore(const Operation& op, const AccessSteering& access, const Steering& steering) {
  return op.Has(Trait::kStore) && !access.by_workgroup && !access.by_data && steering.uses_workgroup &&
         !steering.by_data;
}

HandOffShape::HandOffShape(const Program& program, const Function& code, const Steering& steering, SignalReads& reads) {
  PointerSet awaited = 0;
  PointerSet read = 0;
  PointerSet updated = 0;
  for (const auto& [at, access] : steering.accesses) {
    const Operation& op = program.op(at);
    if (WritesGlobalMemory(op)) written |= access.pointers;
    if (op.Has(Trait::kAtomic)) updated |= access.pointers;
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
      if (!is_signal) looks.push_back(at);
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
    const bool is_signal = std::ranges::binary_search(signals, at);
    const bool takes_slot = ReadsGlobalMemory(op) && !is_signal;
    if (MayHoldFlag(op, access) && !takes_slot && (is_awaited || is_for_others)) {
      flags.push_back(at);
    } else if (!is_signal) {
      data_writes.push_back(at);
      exchanged |= access.pointers & (op.Has(Trait::kStore) ? read | updated : read);
    }
  }
  const auto is_own = [&](uint32_t at) {
    const AccessSteering& access = steering.accesses.at(at);
    return (access.pointers & exchanged) == 0 ||
           (access.by_thread && access.by_workgroup == steering.uses_workgroup && IsWrittenBack(program, at));
  };
  only_updates_in_place = (exchanged & updated) == 0 && std::ranges::all_of(data_reads, is_own) &&
                          !ReachesBarrier(program, code, steering, exchanged);
}

}  // namespace wavecnt::inline driver
