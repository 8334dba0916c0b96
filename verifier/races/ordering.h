// The LDS accesses that some wave does not yet know to be complete. A later access to the same bytes races with them.
// This is the happens-before relation of a workgroup.
//
//   ds_write_b32 v1, v0      no wave knows
//   s_waitcnt lgkmcnt(0)     its own wave does
//   s_barrier_signal -1      the barrier carries that, and releases it when the last wave has signalled
//   s_barrier_wait -1        each wave that passes here knows
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "lanes/footprints.h"
#include "models/barriers.h"
#include "models/queues.h"

namespace wavecnt::inline verifier {

// A set of a workgroup's waves.
using WaveSet = uint32_t;

// The events that an access can be counted by.
inline constexpr std::array kAccessEvents = {Event::kLds,       Event::kFlatLds,    Event::kLoad,  Event::kStore,
                                             Event::kAsyncLoad, Event::kAsyncStore, Event::kTensor};
using Issued = std::array<uint32_t, kAccessEvents.size()>;

enum class AccessKind : uint8_t { kRead, kWrite, kAtomic, kCompareAndSwap };

struct Touch {
  Footprint bytes;
  uint32_t at = 0;
  uint32_t issued = 0;  // Its wave's count on its queue, with itself.
  WaveSet unaware = 0;
  uint32_t carried = 0;  // These two are sets of barriers.
  uint32_t released = 0;
  uint32_t detail = 0;  // For the listener.
  uint8_t queue = 0;    // An index into kAccessEvents.
  AccessKind use = AccessKind::kRead;
  bool is_direct = false;
  bool is_instant = false;       // It is complete once it has issued.
  bool is_repeated = false;      // It has taken the place of an earlier one by its instruction.
  bool stands_for_more = false;  // It has taken the place of some by other instructions.
};

// All but its bytes and what the run fills in.
Touch TouchOf(const Operation& op, uint32_t at);

class Ordering {
 public:
  Ordering(const QueueModel& queues, size_t waves) : queues_(&queues), waves_(waves) {}

  const Issued& issued(size_t wave) const { return waves_[wave].issued; }
  const std::vector<Touch>& writes(size_t wave) const { return waves_[wave].writes.all; }
  // The loosest wait that retires it, once its wave has issued that much.
  int Younger(const Touch& touch, const Issued& issued) const;
  size_t size() const;

  void Issue(size_t wave, const Operation& op);
  // `is_one_unit`: an access that has read its sources is ahead of any other wave's.
  void Wait(size_t wave, const Waits& waits, bool is_one_unit);
  void Signal(size_t wave, size_t barrier);
  void Release(size_t barrier);
  void Pass(size_t wave, size_t barrier, WaveSet live);

  // After Issue. Calls `conflict(earlier, its wave, touch)` for each that it may race with, if their bytes meet.
  template <typename Conflict>
  void Add(size_t wave, Touch touch, WaveSet live, const Conflict& conflict) {
    touch.issued = waves_[wave].issued[touch.queue];
    touch.unaware = touch.is_instant ? live & ~(1U << wave) : live;
    const ByteRange hull = touch.bytes.hull;
    const uint64_t areas = AreasOf(hull);
    for (size_t owner = 0; owner < waves_.size(); ++owner) {
      const Member& member = (owner == wave || others_ == nullptr ? this : others_)->waves_[owner];
      const auto meet_each = [&](const Touches& touches) {
        const Summary& summary = touches.summary;
        // A wave's own accesses keep their order, but for direct ones.
        if ((summary.areas & areas) == 0 || !Meet(summary.hull, hull) ||
            (owner == wave && !touch.is_direct && !summary.has_direct))
          return;
        for (const Touch& earlier : std::span(touches.all).subspan(touches.KnownTo(wave))) {
          if (Meet(earlier.bytes.hull, hull) && AreUnordered(earlier, owner, touch, wave))
            conflict(earlier, owner, touch);
        }
      };
      meet_each(member.writes);
      if (touch.use != AccessKind::kRead) meet_each(member.reads);
    }
    Append(touch, wave);
  }

  // Takes one wave's accesses out, for that wave to run by itself. This must not move or change until they are put
  // back.
  Ordering Detach(size_t wave);
  void Attach(size_t wave, Ordering alone) { waves_[wave] = std::move(alone.waves_[wave]); }

  // Makes this stand for both, and returns whether it has changed. Both must have been tidied.
  bool Merge(const Ordering& other);
  // Keeps one of each access that has been made again.
  void Tidy();
  // Of the direct loads in flight, or of everything. Only once it has been tidied.
  uint64_t Hash(bool is_of_all) const;

 private:
  // Enough to tell that most accesses meet none of a list.
  struct Summary {
    ByteRange hull = {INT32_MAX, INT32_MIN};
    uint64_t areas = 0;
    bool has_direct = false;

    void Add(const Summary& other);
    void Add(const Touch& touch) { Add(Summary{touch.bytes.hull, AreasOf(touch.bytes.hull), touch.is_direct}); }
  };
  struct Touches {
    std::vector<Touch> all;
    Summary summary;
    size_t tidy_size = 0;
    // The wave that has last passed a barrier knows of the first few, which are kept for the waves that have yet to.
    size_t latest_wave = 0;
    size_t known_to_latest = 0;

    size_t KnownTo(size_t wave) const { return wave == latest_wave ? known_to_latest : 0; }
  };
  struct Member {
    Touches reads;
    Touches writes;
    Issued issued = {};
  };

  // A bit for each KiB that the range meets, modulo 64.
  static uint64_t AreasOf(ByteRange range) {
    const int first = range.begin >> 10;
    const int count = ((range.end - 1) >> 10) - first + 1;
    return count >= 64 ? UINT64_MAX : std::rotl((uint64_t{1} << count) - 1, first);
  }
  static bool Meet(ByteRange a, ByteRange b) { return a.begin < b.end && b.begin < a.end; }
  bool AreUnordered(const Touch& earlier, size_t owner, const Touch& later, size_t wave) const;
  bool IsInFlight(const Touch& touch, size_t owner) const;
  void Append(const Touch& touch, size_t wave);
  static void Tidy(Touches& touches);
  void Thin(Touches& touches, size_t wave) const;
  bool Absorb(Touch& kept, const Touch& other, size_t owner) const;

  const QueueModel* queues_;
  const Ordering* others_ = nullptr;  // Of a wave that runs by itself.
  std::vector<Member> waves_;
};

}  // namespace wavecnt::inline verifier
