#include "verifier/perf/memory_order.h"

#include <algorithm>

#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

constexpr Events kFlatEvents = {Event::kFlatLoad, Event::kFlatStore, Event::kFlatLds};

uint64_t AgesBelow(int limit) { return limit >= 64 ? ~uint64_t{0} : (uint64_t{1} << limit) - 1; }

}  // namespace

Traffic TrafficOf(const Operation& op) {
  using enum Trait;
  const bool is_special = op.special != Special::kNone ||
                          op.traits.HasAny({kAtomic, kGds, kWriteback, kInvalidate, kTensor, kStoresFromLds});
  if (!op.IsMemory() || op.events.empty() || is_special || op.scope != Scope::kNone) return Traffic::kOrdering;
  if (op.Has(kLoadsToLds)) return Traffic::kDirect;
  if (op.Has(kStore)) return op.IsSmem() ? Traffic::kOrdering : Traffic::kWrite;
  const bool only_permutes = op.IsLds() && !op.Has(kTouchesLds);
  return op.Has(kLoad) || only_permutes ? Traffic::kRead : Traffic::kOrdering;
}

bool IsQuiet(const Operation& op) {
  const bool plain_scalar = op.IsSalu() && op.special == Special::kNone && op.flow == Flow::kNext &&
                            op.events.empty() && op.action.function != ScalarFunction::kGetPc;
  const bool plain_vector = op.IsValu() && !op.Has(Trait::kReadsLdsDirect);
  return plain_vector || plain_scalar || op.IsPadding() || op.Is(Special::kSetVgprMsb) || op.Is(Special::kClause) ||
         op.Is(Special::kSetPriority);
}

bool Cohorts::Join(const Cohorts& other) {
  return JoinEntries(all_, other.all_, [](Cohort& kept, const Cohort& more) {
    return std::exchange(kept.ages, kept.ages | more.ages) != kept.ages;
  });
}

// One that has filled the counter has finished by then, but stays as the oldest: not every source says so.
void Cohorts::Advance(const Operation& op, const QueueModel& queues) {
  for (Cohort& cohort : all_) {
    const Queue& queue = queues[cohort.event];
    if (!queue.in_order_with.HasAny(op.events)) continue;
    const uint64_t oldest = uint64_t{1} << (queue.capacity - 1);
    cohort.ages = (cohort.ages << 1 & AgesBelow(queue.capacity)) | (cohort.ages & oldest);
  }
}

void Cohorts::Add(const Operation& op, const QueueModel& queues, Counters counters) {
  Events events = op.events;
  events.AddIf(op.Has(Trait::kGenericFlat), Event::kFlatLds);
  for (const Event event : events) {
    if (!counters.Has(queues[event].counter)) continue;
    const Cohort own = {event, TrafficOf(op), 1};
    const auto twin = std::ranges::find(all_, own.Key(), &Cohort::Key);
    (twin == all_.end() ? all_.emplace_back(own) : *twin).ages |= 1;
  }
}

Cohorts Cohorts::Wait(Counter counter, int limit, const QueueModel& queues) {
  Cohorts retired;
  for (Cohort& cohort : all_) {
    const uint64_t ages = queues[cohort.event].counter == counter ? cohort.ages & ~AgesBelow(limit) : 0;
    if (ages != 0) retired.all_.push_back({cohort.event, cohort.traffic, ages});
    cohort.ages &= ~ages;
  }
  std::erase_if(all_, [](const Cohort& cohort) { return cohort.ages == 0; });
  return retired;
}

// Vector stores share a counter with loads before gfx10, but nothing says when another unit sees them.
bool IsKeptInOrder(const Cohort& earlier, const Operation& later, const QueueModel& queues) {
  const Traffic traffic = TrafficOf(later);
  return earlier.traffic == Traffic::kRead && queues[earlier.event].in_order_with.HasAny(later.events) &&
         !kFlatEvents.Has(earlier.event) && !later.events.HasAny(kFlatEvents) &&
         (traffic == Traffic::kRead || (traffic == Traffic::kWrite && later.IsLds()));
}

// Hardware orders a wave's accesses to one address only along one path: the scalar cache, vector memory, or LDS.
bool IsUnorderedIfPlain(const Cohort& earlier, const Operation& later, bool are_bytes_apart) {
  const Traffic traffic = TrafficOf(later);
  if (earlier.traffic == Traffic::kOrdering || traffic == Traffic::kOrdering) return false;
  if (earlier.traffic == Traffic::kRead && traffic == Traffic::kRead) return true;
  const bool was_flat = kFlatEvents.Has(earlier.event);
  const bool is_flat = later.events.HasAny(kFlatEvents);
  if (was_flat || is_flat) return false;
  const bool was_lds = earlier.event == Event::kLds;
  if (earlier.traffic == Traffic::kDirect) {
    if (later.IsVmem() && traffic == Traffic::kWrite) return false;
    return are_bytes_apart || (!later.Has(Trait::kTouchesLds) && traffic != Traffic::kDirect);
  }
  if (traffic == Traffic::kDirect) return was_lds ? are_bytes_apart : earlier.traffic == Traffic::kRead;
  return was_lds || later.IsLds() || (earlier.event != Event::kScalarMemory && !later.IsSmem());
}

}  // namespace wavecnt::inline verifier
