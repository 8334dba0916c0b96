#include "verifier/perf/memory_order.h"

#include <algorithm>

#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

constexpr Events kFlatEvents = {Event::kFlatLoad, Event::kFlatStore, Event::kFlatLds};

// Hardware orders a wave's accesses to one address only along one of these. A flat access may take either of two.
enum class MemoryPath : uint8_t { kFlat, kLds, kScalarCache, kSampler, kRayTracer, kVector };

MemoryPath PathOf(Events events) {
  if (events.HasAny(kFlatEvents)) return MemoryPath::kFlat;
  if (events.Has(Event::kLds)) return MemoryPath::kLds;
  if (events.Has(Event::kScalarMemory)) return MemoryPath::kScalarCache;
  if (events.Has(Event::kSample)) return MemoryPath::kSampler;
  return events.Has(Event::kBvh) ? MemoryPath::kRayTracer : MemoryPath::kVector;
}

}  // namespace

Traffic TrafficOf(const Operation& op) {
  using enum Trait;
  const bool is_special = op.special != Special::kNone || op.events.Has(Event::kAsyncStore) ||
                          op.traits.HasAny({kAtomic, kGds, kWriteback, kInvalidate, kTensor, kStoresFromLds});
  if (!op.IsMemory() || op.events.empty() || is_special || op.scope != Scope::kNone) return Traffic::kOrdering;
  if (op.Has(kLoadsToLds)) return Traffic::kDirect;
  if (op.Has(kStore)) return op.IsSmem() ? Traffic::kOrdering : Traffic::kWrite;
  const bool only_permutes = op.IsLds() && !op.Has(kTouchesLds);
  return op.Has(kLoad) || only_permutes ? Traffic::kRead : Traffic::kOrdering;
}

bool IsQuiet(const Operation& op) {
  // One that sets nothing but SCC, and is no comparison, is run for some other effect, as s_alloc_vgpr is.
  const bool computes = op.action.function != ScalarFunction::kUnknown || op.Has(Trait::kScalarFloat) ||
                        std::ranges::any_of(op.operands, [](const Operand& operand) {
                          return operand.written && operand.registers.first != kScc;
                        });
  const bool plain_scalar = op.IsSalu() && computes && op.special == Special::kNone && op.flow == Flow::kNext &&
                            op.events.empty() && op.action.function != ScalarFunction::kGetPc;
  const bool plain_vector = op.IsValu() && !op.traits.HasAny({Trait::kReadsLdsDirect, Trait::kInterpolate});
  return plain_vector || plain_scalar || op.IsPadding() || op.Is(Special::kSetVgprMsb) || op.Is(Special::kClause) ||
         op.Is(Special::kSetPriority);
}

bool Cohorts::Join(const Cohorts& other) {
  return JoinEntries(all_, other.all_, [](Cohort& kept, const Cohort& more) {
    const uint64_t either = kept.ages | more.ages;
    return std::exchange(kept.ages, either) != either;
  });
}

// An operation with a full counter of younger ones behind it has finished. Not every source says so, so it is kept at
// the oldest age.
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
    if (ages != 0) retired.all_.push_back({cohort.event, cohort.traffic, ages, cohort.is_apart});
    cohort.ages &= ~ages;
  }
  std::erase_if(all_, [](const Cohort& cohort) { return cohort.ages == 0; });
  return retired;
}

void Cohorts::MarkDirect(uint64_t ages, bool is_apart) {
  Cohorts marked;
  for (Cohort& cohort : all_) {
    if (cohort.traffic != Traffic::kDirect || cohort.is_apart == is_apart || (cohort.ages & ages) == 0) continue;
    marked.all_.push_back({cohort.event, cohort.traffic, cohort.ages & ages, is_apart});
    cohort.ages &= ~ages;
  }
  std::erase_if(all_, [](const Cohort& cohort) { return cohort.ages == 0; });
  Join(marked);
}

// Vector stores share a counter with loads before gfx10, but nothing says when another unit sees them.
bool IsKeptInOrder(const Cohort& earlier, const Operation& later, const QueueModel& queues) {
  const Traffic traffic = TrafficOf(later);
  const MemoryPath path = PathOf({earlier.event});
  if (path == MemoryPath::kFlat || path != PathOf(later.events) ||
      !queues[earlier.event].in_order_with.HasAny(later.events))
    return false;
  if (earlier.traffic == Traffic::kDirect) return traffic == Traffic::kRead || traffic == Traffic::kDirect;
  return earlier.traffic == Traffic::kRead &&
         (traffic == Traffic::kRead || (traffic == Traffic::kWrite && later.IsLds()));
}

bool IsUnorderedIfPlain(const Cohort& earlier, const Operation& later, bool are_bytes_apart) {
  const Traffic traffic = TrafficOf(later);
  if (earlier.traffic == Traffic::kOrdering || traffic == Traffic::kOrdering) return false;
  if (earlier.traffic == Traffic::kRead && traffic == Traffic::kRead) return true;
  const MemoryPath first = PathOf({earlier.event});
  const MemoryPath second = PathOf(later.events);
  if (first == MemoryPath::kFlat || second == MemoryPath::kFlat) return false;
  if (earlier.traffic == Traffic::kDirect) {
    // A store may overwrite its source, or tell another wave that it may.
    if (later.IsVmem() && traffic == Traffic::kWrite) return false;
    return are_bytes_apart || (!later.Has(Trait::kTouchesLds) && traffic != Traffic::kDirect);
  }
  if (traffic == Traffic::kDirect)
    return first == MemoryPath::kLds ? are_bytes_apart : earlier.traffic == Traffic::kRead;
  return first == second || first == MemoryPath::kLds || second == MemoryPath::kLds;
}

}  // namespace wavecnt::inline verifier
