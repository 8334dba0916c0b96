#include "sim/counter_queues.h"

#include <algorithm>
#include <limits>

namespace wavecnt::inline sim {

CounterQueues::CounterQueues(const Program& program, const QueueModel& model, bool worst_case, Random* random)
    : program_(program), model_(model), worst_case_(worst_case), random_(random) {}

template <typename Visit>
void CounterQueues::ForEachHeld(const Entry& entry, const Visit& visit) const {
  if (entry.instruction == kNowhere) {
    for (const RegisterRange registers : CallerRegisters(entry.event)) {
      visit(Operand{.registers = registers, .written = !kSourceEvents.Has(entry.event)});
    }
    return;
  }
  for (const Operand& operand : program_.op(entry.instruction).operands) {
    if (Holds(entry.event, operand)) visit(operand);
  }
}

void CounterQueues::StartCallerOperations() {
  for (const Event event : model_.CallerEvents()) {
    BeginInstruction();
    Start(kNowhere, event, 0);
  }
}

// An operation that counts twice finishes in two parts, and its registers are held until the second.
int CounterQueues::Weight(const Operation& op, Event event) {
  return (event == Event::kScalarMemory && op.dwords > 1) || op.Has(Trait::kScaled) ? 2 : 1;
}

Cycle CounterQueues::Start(uint32_t at, Event event, Cycle done) {
  const Queue& queue = model_[event];
  for (const Event other : queue.in_order_with) done = std::max(done, last_done_[Index(other)]);
  last_done_[Index(event)] = done;
  const int weight = at == kNowhere ? 1 : Weight(program_.op(at), event);
  const Entry entry = {done, serial_, at, event};
  Entries& entries = entries_[Index(queue.counter)];
  for (int part = 0; part < weight; ++part) entries.push_back(entry);
  next_done_ = busy_.empty() ? done : std::min(next_done_, done);
  busy_.Add(queue.counter);
  ForEachHeld(entry, [&](const Operand& held) {
    for (int reg = held.registers.first; reg < held.registers.end(); ++reg)
      holders_[static_cast<size_t>(reg)] += static_cast<uint16_t>(weight);
  });
  return done;
}

void CounterQueues::Retire(Counter counter, size_t index) {
  Entries& entries = entries_[Index(counter)];
  const Entry entry = entries[index];
  entries.erase(entries.begin() + static_cast<ptrdiff_t>(index));
  if (entries.empty()) busy_.Remove(counter);
  ForEachHeld(entry, [&](const Operand& held) {
    for (int reg = held.registers.first; reg < held.registers.end(); ++reg) --holders_[static_cast<size_t>(reg)];
  });
  if (!kSourceEvents.Has(entry.event)) ReleaseSources(entry.serial);
}

// An operation that has finished has read its sources, and so has each one before it in the same order.
void CounterQueues::ReleaseSources(uint64_t serial) {
  for (const Counter counter : (busy_ & Counters{Counter::kExp, Counter::kX, Counter::kVmVsrc})) {
    Entries& entries = entries_[Index(counter)];
    const auto own = std::ranges::find(entries, serial, &Entry::serial);
    if (own == entries.end() || !kSourceEvents.Has(own->event)) continue;
    const Events older = model_[own->event].in_order_with;
    for (auto index = static_cast<size_t>(own - entries.begin()) + 1; index-- > 0;) {
      if (entries[index].serial == serial || older.Has(entries[index].event)) Retire(counter, index);
    }
  }
}

size_t CounterQueues::NextToFinish(const Entries& entries) {
  if (!worst_case_) return static_cast<size_t>(std::ranges::min_element(entries, {}, &Entry::done) - entries.begin());
  std::vector<size_t> free;
  Events behind_another;
  for (size_t index = 0; index < entries.size(); ++index) {
    if (!behind_another.Has(entries[index].event)) free.push_back(index);
    behind_another |= model_[entries[index].event].in_order_with;
  }
  return random_ == nullptr ? free.back() : free[random_->Below(free.size())];
}

void CounterQueues::WaitFor(Counter counter, int limit, Cause cause, Delayed& delayed) {
  while (std::ssize(entries_[Index(counter)]) > limit) {
    const size_t index = NextToFinish(entries_[Index(counter)]);
    const Entry& entry = entries_[Index(counter)][index];
    delayed.AtLeast(entry.done, cause, entry.instruction);
    Retire(counter, index);
  }
}

void CounterQueues::Wait(const Waits& waits, Delayed& delayed) {
  for (const Counter counter : (waits.counters() & busy_)) WaitFor(counter, waits[counter], CauseOf(counter), delayed);
}

void CounterQueues::Finish(Events events, Delayed& delayed) {
  for (const Counter counter : (busy_ & Counters{Counter::kX, Counter::kVaVdst, Counter::kVmVsrc})) {
    const Entries& entries = entries_[Index(counter)];
    for (size_t index = entries.size(); index-- > 0;) {
      if (!events.Has(entries[index].event)) continue;
      delayed.AtLeast(entries[index].done, CauseOf(counter), entries[index].instruction);
      Retire(counter, index);
    }
  }
}

void CounterQueues::FinishBarrier(const Operation& barrier_wait, Delayed& delayed) {
  const Entries& entries = entries_[Index(Counter::kKm)];
  for (size_t index = entries.size(); index-- > 0;) {
    if (entries[index].event != Event::kBarrierResult) continue;
    const Operation& op = program_.op(entries[index].instruction);
    if (!op.Is(Special::kBarrierSignal) || static_cast<uint8_t>(op.immediate ^ barrier_wait.immediate) != 0) continue;
    delayed.AtLeast(entries[index].done, Cause::kBarrier);
    Retire(Counter::kKm, index);
  }
}

void CounterQueues::FinishOverwrittenTranslations(const Instruction& instruction, Delayed& delayed) {
  const Entries& entries = entries_[Index(Counter::kX)];
  if (entries.empty()) return;
  size_t may_stay = entries.size();
  for (size_t index = 0; index < entries.size(); ++index) {
    ForEachHeld(entries[index], [&](const Operand& held) {
      if (AwaitsTranslation(*instruction.op, instruction.mode, held.registers)) may_stay = entries.size() - index - 1;
    });
  }
  WaitFor(Counter::kX, static_cast<int>(may_stay), CauseOf(Counter::kX), delayed);
}

void CounterQueues::MakeRoom(const Operation& op, Events events, Delayed& delayed) {
  for (const Event event : events) {
    const Queue& queue = model_[event];
    WaitFor(queue.counter, std::max(0, queue.capacity - Weight(op, event)), Cause::kCounterFull, delayed);
  }
}

void CounterQueues::Expire(Cycle now) {
  next_done_ = std::numeric_limits<Cycle>::max();
  for (const Counter counter : Counters(busy_)) {
    const Entries& entries = entries_[Index(counter)];
    for (size_t index = 0; index < entries.size();) {
      if (entries[index].done <= now) {
        Retire(counter, index);
      } else {
        next_done_ = std::min(next_done_, entries[index++].done);
      }
    }
  }
}

std::optional<StaleAccess> CounterQueues::FindStale(uint32_t at, const Operand& operand) const {
  const Instruction& instruction = program_.instructions[at];
  std::optional<StaleAccess> stale;
  for (const Counter counter : busy_) {
    for (const Entry& entry : entries_[Index(counter)]) {
      const ResultPath path =
          entry.instruction == kNowhere ? ResultPath::kUsual : ResultPathOf(program_.op(entry.instruction));
      ForEachHeld(entry, [&](const Operand& held) {
        if (!held.registers.Overlaps(operand.registers)) return;
        const bool blocks = held.written
                                ? model_.ResultBlocks(entry.event, held.half, path, *instruction.op, operand)
                                : operand.written && SourceBlocks(entry.event, *instruction.op, instruction.mode);
        if (blocks) stale = {at, entry.instruction, Intersection(held.registers, operand.registers), operand.written};
      });
    }
  }
  return stale;
}

std::optional<StaleAccess> CounterQueues::Check(uint32_t at, Cycle now) {
  if (busy_.empty()) return std::nullopt;
  if (!worst_case_ && next_done_ <= now) Expire(now);
  for (const Operand& operand : program_.op(at).operands) {
    const auto* first = &holders_[operand.registers.first];
    if (std::all_of(first, first + operand.registers.count, [](uint16_t count) { return count == 0; })) continue;
    if (const std::optional<StaleAccess> stale = FindStale(at, operand)) return stale;
  }
  return std::nullopt;
}

std::optional<StaleAccess> CounterQueues::CheckReturn(uint32_t at) const {
  std::optional<StaleAccess> stale;
  for (const Counter counter : (busy_ & kCallCounters)) {
    for (const Entry& entry : entries_[Index(counter)]) {
      ForEachHeld(entry, [&](const Operand& held) { stale = {at, entry.instruction, held.registers, !held.written}; });
    }
  }
  return stale;
}

}  // namespace wavecnt::inline sim
