#include "verifier/perf/outstanding.h"

#include <algorithm>

#include "verifier/perf/memory_order.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kUnbounded = 64;

// While VSKIP is set, vector and LDS instructions are not issued, and so do not count as younger operations.
bool MayChangeSkipping(const Operation& op) {
  constexpr int kVskipBit = 28;
  const HardwareRegister field(op);
  return op.Is(Special::kSetVskip) ||
         (op.Is(Special::kSetRegister) && field.id == HardwareRegister::kMode && field.Covers(kVskipBit));
}

}  // namespace

Outstanding Outstanding::OnEntry(const Function& function) {
  Outstanding state;
  if (function.callable) state.Forget(kTunableCounters);
  return state;
}

bool Outstanding::Join(const Outstanding& other) {
  bool grew = !guarded_.HasAll(other.guarded_) || !unknown_.HasAll(other.unknown_);
  unknown_ |= other.unknown_;
  guarded_ |= other.guarded_;
  for (size_t counter = 0; counter < most_.size(); ++counter) {
    grew = grew || other.most_[counter] > most_[counter];
    most_[counter] = std::max(most_[counter], other.most_[counter]);
  }
  return grew;
}

void Outstanding::Wait(const Waits& waits) {
  for (const Counter counter : (waits.counters() & kTunableCounters)) {
    most_[Index(counter)] = static_cast<uint8_t>(std::min<int>(most_[Index(counter)], waits[counter]));
    if (waits[counter] > 0) continue;
    guarded_.Remove(counter);
    unknown_.Remove(counter);
  }
}

void Outstanding::Forget(Counters counters) {
  for (const Counter counter : counters) most_[Index(counter)] = kUnbounded;
  guarded_ |= counters;
  unknown_ |= counters;
}

void Outstanding::Issue(const Instruction& instruction, const QueueModel& queues) {
  const Operation& op = *instruction.op;
  // The hardware may count what no source says that it does.
  const bool is_uncounted = op.IsMemory() && op.events.empty();
  if (op.unit == Unit::kUnknown || is_uncounted || MayChangeSkipping(op)) Forget(kTunableCounters);
  // LLVM's callees may leave stores and an invalidate in flight. GCC's, and one written by hand, may leave anything.
  if (instruction.transfer == Transfer::kCall) Forget(kTunableCounters);
  Events events = op.events;
  events.AddIf(op.Has(Trait::kGenericFlat), Event::kFlatLds);
  for (const Event event : events) {
    const Counter counter = queues[event].counter;
    if (!kTunableCounters.Has(counter)) continue;
    const int counts = op.IsSmem() || event == Event::kMessageReturn ? 2 : 1;
    most_[Index(counter)] = static_cast<uint8_t>(std::min(kUnbounded, most_[Index(counter)] + counts));
    const Traffic traffic = TrafficOf(op);
    guarded_.AddIf(traffic != Traffic::kRead && traffic != Traffic::kDirect, counter);
  }
}

}  // namespace wavecnt::inline verifier
