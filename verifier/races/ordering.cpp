#include "verifier/races/ordering.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "support/random.h"
#include "verifier/races/search_limits.h"

namespace wavecnt::inline verifier {
namespace {

auto Identity(const Touch& touch) {
  return std::tuple(touch.at, touch.bytes.hull.begin, touch.bytes.hull.end, touch.bytes.possible, touch.bytes.certain);
}
bool Has(WaveSet waves, size_t wave) { return (waves >> wave & 1) != 0; }
ByteRange Around(ByteRange a, ByteRange b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

}  // namespace

Touch TouchOf(const Operation& op, uint32_t at) {
  Touch touch = {.bytes = {}, .at = at, .is_direct = IsDirect(op), .is_instant = !op.IsMemory()};
  if (touch.is_instant) return touch;
  touch.queue = static_cast<uint8_t>(
      std::ranges::find_if(kAccessEvents, [&](Event event) { return op.events.Has(event); }) - kAccessEvents.begin());
  if (op.Has(Trait::kAtomic)) {
    touch.use = op.Has(Trait::kComparesAndSwaps) ? AccessKind::kCompareAndSwap : AccessKind::kAtomic;
  } else if (op.Has(Trait::kStore) != touch.is_direct) {
    touch.use = AccessKind::kWrite;
  }
  return touch;
}

void Ordering::Summary::Add(const Summary& other) {
  hull = Around(hull, other.hull);
  areas |= other.areas;
  has_direct = has_direct || other.has_direct;
}

int Ordering::Younger(const Touch& touch, const Issued& issued) const {
  const Queue& queue = (*queues_)[kAccessEvents[touch.queue]];
  return queue.ordered() ? static_cast<int>(std::min<uint32_t>(issued[touch.queue] - touch.issued, queue.capacity)) : 0;
}

// An instruction that would overflow a counter is held until the oldest has finished.
bool Ordering::IsInFlight(const Touch& touch, size_t owner) const {
  return Has(touch.unaware, owner) &&
         Younger(touch, waves_[owner].issued) < (*queues_)[kAccessEvents[touch.queue]].capacity;
}

bool Ordering::AreUnordered(const Touch& earlier, size_t owner, const Touch& later, size_t wave) const {
  if (!Has(earlier.unaware, wave)) return false;
  if (owner != wave) return std::min(earlier.use, later.use) <= AccessKind::kWrite;  // Atomics keep one another apart.
  // Async loads report in order that they are done, but may reach LDS in any.
  const bool keeps_order = earlier.queue == later.queue && kAccessEvents[earlier.queue] != Event::kAsyncLoad;
  return (earlier.is_direct || later.is_direct) && !keeps_order && IsInFlight(earlier, owner);
}

Ordering Ordering::Detach(size_t wave) {
  Ordering alone(*queues_, waves_.size());
  alone.others_ = this;
  std::swap(alone.waves_[wave], waves_[wave]);
  return alone;
}

size_t Ordering::size() const {
  size_t size = 0;
  for (const Member& member : waves_) size += member.reads.all.size() + member.writes.all.size();
  return size;
}

void Ordering::Issue(size_t wave, const Operation& op) {
  Member& member = waves_[wave];
  for (size_t queue = 0; queue < kAccessEvents.size(); ++queue) {
    const Events counted = (*queues_)[kAccessEvents[queue]].in_order_with | Events{kAccessEvents[queue]};
    member.issued[queue] += counted.HasAny(op.events) ? 1 : 0;
  }
}

void Ordering::Wait(size_t wave, const Waits& waits, bool is_one_unit) {
  Member& member = waves_[wave];
  std::array<int, kAccessEvents.size()> limits = {};
  for (size_t queue = 0; queue < limits.size(); ++queue) {
    const Queue& model = (*queues_)[kAccessEvents[queue]];
    const bool is_ahead = kAccessEvents[queue] == Event::kLds && is_one_unit && waits[Counter::kVmVsrc] == 0;
    limits[queue] = is_ahead ? 0 : std::min<int>(waits[model.counter], model.capacity);
  }
  for (Touches* touches : {&member.reads, &member.writes}) {
    for (Touch& touch : std::span(touches->all).subspan(touches->KnownTo(wave))) {
      if (Has(touch.unaware, wave) && Younger(touch, member.issued) >= limits[touch.queue])
        touch.unaware &= ~(1U << wave);
    }
  }
}

void Ordering::Signal(size_t wave, size_t barrier) {
  Wait(wave, {}, false);
  // A wave also hands on what it has learnt of others, which matters once not all waves take every barrier.
  for (Member& member : waves_) {
    for (Touches* touches : {&member.reads, &member.writes}) {
      for (Touch& touch : touches->all) touch.carried |= (~touch.unaware >> wave & 1) << barrier;
    }
  }
}

void Ordering::Release(size_t barrier) {
  for (Member& member : waves_) {
    for (Touches* touches : {&member.reads, &member.writes}) {
      for (Touch& touch : touches->all) touch.released |= touch.carried & 1U << barrier;
    }
  }
}

void Ordering::Pass(size_t wave, size_t barrier, WaveSet live) {
  for (Member& member : waves_) {
    for (Touches* touches : {&member.reads, &member.writes}) {
      WaveSet is_kept_by_all = 1;
      for (Touch& touch : touches->all) {
        touch.unaware &= ~((touch.released >> barrier & 1) << wave);
        is_kept_by_all &= (touch.unaware & live) != 0 ? 1 : 0;
      }
      if (is_kept_by_all == 0) {
        std::erase_if(touches->all, [&](const Touch& touch) { return (touch.unaware & live) == 0; });
        touches->summary = {};
        for (const Touch& touch : touches->all) touches->summary.Add(touch);
      }
      const auto unknown =
          std::ranges::find_if(touches->all, [&](const Touch& touch) { return Has(touch.unaware, wave); });
      touches->latest_wave = wave;
      touches->known_to_latest = static_cast<size_t>(unknown - touches->all.begin());
    }
  }
}

void Ordering::Append(const Touch& touch, size_t wave) {
  Touches& touches = touch.use == AccessKind::kRead ? waves_[wave].reads : waves_[wave].writes;
  touches.all.push_back(touch);
  touches.summary.Add(touch);
  if (touches.all.size() <= 2 * touches.tidy_size + SearchLimits::kLikeAccesses) return;
  Tidy(touches);
  Thin(touches, wave);
}

// If each of many stores to some bytes met each of many reads of them, the time would grow with the square.
void Ordering::Thin(Touches& touches, size_t wave) const {
  struct Like {
    size_t seen = 0;
    size_t count = 0;
    Touch* last = nullptr;
    bool was_thinned = false;
  };
  absl::flat_hash_map<std::tuple<ByteRange, uint32_t, uint8_t, AccessKind, bool>, Like> likes;
  const auto like_of = [&](const Touch& touch) -> Like& {
    return likes[{touch.bytes.hull, touch.bytes.possible, touch.queue, touch.use, touch.is_direct}];
  };
  for (Touch& touch : touches.all) {
    Like& like = like_of(touch);
    like = {0, like.count + 1, &touch, like.was_thinned || touch.stands_for_more};
  }
  std::vector<Touch> kept;
  for (const Touch& touch : touches.all) {
    Like& like = like_of(touch);
    const size_t index = like.seen++;
    const bool is_many = like.count > SearchLimits::kLikeAccesses || like.was_thinned;
    if (!is_many || index == 0 || index + 1 == like.count) {
      kept.push_back(touch);
    } else {
      Absorb(*like.last, touch, wave);
      like.last->stands_for_more = true;
    }
  }
  touches.all = std::move(kept);
  touches.known_to_latest = 0;
  touches.tidy_size = touches.all.size();
}

// Merges two touches of the wave `owner`. The result is known to be complete only where both of them are.
bool Ordering::Absorb(Touch& kept, const Touch& other, size_t owner) const {
  const Touch before = kept;
  const Issued& issued = waves_[owner].issued;
  if (Has(other.unaware, owner) && (!Has(kept.unaware, owner) || Younger(other, issued) < Younger(kept, issued)))
    kept.issued = other.issued;
  kept.unaware |= other.unaware;
  kept.carried &= other.carried;
  kept.released &= other.released;
  kept.stands_for_more = kept.stands_for_more || other.stands_for_more;
  const auto progress = [](const Touch& touch) {
    return std::tuple(touch.issued, touch.unaware, touch.carried, touch.released, touch.stands_for_more);
  };
  return progress(before) != progress(kept);
}

// Of two that are alike, the later finishes no sooner.
void Ordering::Tidy(Touches& touches) {
  std::vector<Touch>& all = touches.all;
  touches.tidy_size = all.size();
  const auto is_not_before = [](const Touch& a, const Touch& b) { return Identity(a) >= Identity(b); };
  if (std::ranges::adjacent_find(all, is_not_before) == all.end()) return;
  touches.known_to_latest = 0;
  std::ranges::reverse(all);
  std::ranges::stable_sort(all, {}, Identity);
  for (size_t index = all.size(); index-- > 1;) {
    if (Identity(all[index - 1]) != Identity(all[index])) continue;
    all[index - 1].is_repeated = true;
    all[index - 1].stands_for_more = all[index - 1].stands_for_more || all[index].stands_for_more;
  }
  all.erase(std::ranges::unique(all, {}, Identity).begin(), all.end());
  touches.tidy_size = all.size();
}

void Ordering::Tidy() {
  for (Member& member : waves_) {
    Tidy(member.reads);
    Tidy(member.writes);
  }
}

bool Ordering::Merge(const Ordering& other) {
  bool changed = false;
  for (size_t wave = 0; wave < waves_.size(); ++wave) {
    Member& member = waves_[wave];
    const Member& theirs = other.waves_[wave];
    for (const auto& [touches, more] :
         {std::pair(&member.reads, &theirs.reads), std::pair(&member.writes, &theirs.writes)}) {
      std::vector<Touch>& all = touches->all;
      const size_t own = all.size();
      touches->known_to_latest = 0;
      size_t index = 0;
      for (Touch touch : more->all) {
        touch.issued += member.issued[touch.queue] - theirs.issued[touch.queue];
        while (index < own && Identity(all[index]) < Identity(touch)) ++index;
        const bool is_new = index == own || Identity(all[index]) != Identity(touch);
        if (is_new) all.push_back(touch);
        changed = is_new || Absorb(all[index], touch, wave) || changed;
      }
      std::ranges::inplace_merge(all, all.begin() + static_cast<ptrdiff_t>(own), {}, Identity);
      touches->summary.Add(more->summary);
    }
  }
  return changed;
}

uint64_t Ordering::Hash(bool is_of_all) const {
  uint64_t hash = 0;
  for (size_t wave = 0; wave < waves_.size(); ++wave) {
    for (const Touches* touches : {&waves_[wave].reads, &waves_[wave].writes}) {
      for (const Touch& touch : touches->all) {
        const bool is_in_flight = IsInFlight(touch, wave);
        if (!is_of_all && !(touch.is_direct && is_in_flight)) continue;
        const auto younger = static_cast<uint64_t>(is_in_flight ? Younger(touch, waves_[wave].issued) + 1 : 0);
        hash = Mix(hash + (uint64_t{touch.at} << 32) + static_cast<uint32_t>(touch.bytes.hull.begin)) +
               (younger << 32) + touch.unaware;
      }
    }
  }
  return hash;
}

}  // namespace wavecnt::inline verifier
