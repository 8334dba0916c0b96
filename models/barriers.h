// The barriers of one workgroup, as its waves signal them and wait. `s_barrier` does both.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/target.h"

namespace wavecnt::inline models {

// Before gfx90a, a wave that stands at a barrier cannot take a memory exception, so nothing should be in flight there.
inline bool CanFaultAtBarrier(const Target& target) { return FamiliesFrom(Family::kGfx90a).Has(target.family()); }

inline constexpr size_t kWorkgroupBarrier = 0;
inline constexpr size_t kClusterBarrier = 1;
inline constexpr size_t kFirstNamedBarrier = 2;
inline constexpr size_t kBarrierCount = kFirstNamedBarrier + 16;

// By the number that an instruction gives. Nothing for the null barrier, and for those of the trap handler.
inline std::optional<size_t> BarrierNumbered(int number) {
  if (number == -1 || number == -3) return number == -1 ? kWorkgroupBarrier : kClusterBarrier;
  return number >= 1 && number <= 16 ? std::optional(kFirstNamedBarrier + static_cast<size_t>(number) - 1)
                                     : std::nullopt;
}

class Barriers {
 public:
  explicit Barriers(size_t waves = 0) : live_(waves), waves_(waves) {}

  // For a wave that starts after the others. Returns its number.
  size_t Add();
  size_t live() const { return live_; }
  bool IsLive(size_t wave) const { return waves_[wave].is_live; }
  // Whether it has signalled, and not yet waited.
  bool HasSignalled(size_t wave, size_t barrier) const { return (waves_[wave].signalled >> barrier & 1) != 0; }
  // Whether any has signalled since it last completed.
  bool HasArrivals(size_t barrier) const { return barrier == kWorkgroupBarrier ? arrived_ > 0 : signals_[barrier] > 0; }
  std::optional<size_t> Joined(size_t wave) const { return BarrierNumbered(waves_[wave].joined); }

  // Whether other timing could have matched the signals and the waits otherwise. It cannot while each named barrier has
  // just its members, and each of those signals and waits in turn.
  bool depends_on_timing() const { return depends_on_timing_; }

  // These three return whether a barrier has completed: for End, the workgroup's.
  bool Signal(size_t wave, size_t barrier);
  bool End(size_t wave);
  bool Leave(size_t wave);
  void SetMembers(size_t barrier, uint8_t count);
  void Join(size_t wave, int number) { waves_[wave].joined = static_cast<uint8_t>(number); }
  // False if it must go on waiting.
  bool Pass(size_t wave, size_t barrier);

  uint64_t Hash() const;
  bool operator==(const Barriers&) const = default;

 private:
  struct Member {
    bool is_live = true;
    bool has_arrived = false;  // At the workgroup's, which has not completed since.
    uint32_t signalled = 0;    // These two are sets of barriers.
    uint32_t ever_signalled = 0;
    uint8_t joined = 0;
    std::array<uint8_t, kBarrierCount> completions = {};  // That it has yet to wait for.

    bool operator==(const Member&) const = default;
  };

  bool Complete(size_t barrier);

  size_t live_;
  size_t arrived_ = 0;
  std::array<uint8_t, kBarrierCount> members_ = {};
  std::array<uint8_t, kBarrierCount> signals_ = {};
  std::array<uint8_t, kBarrierCount> signallers_ = {};
  bool depends_on_timing_ = false;
  std::vector<Member> waves_;
};

}  // namespace wavecnt::inline models
