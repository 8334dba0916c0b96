#include "verifier/races/barriers.h"

#include <bit>

#include "support/random.h"

namespace wavecnt::inline verifier {

void Barriers::SetMembers(size_t barrier, uint8_t count) {
  depends_on_timing_ = depends_on_timing_ || (signallers_[barrier] != 0 && members_[barrier] != count);
  members_[barrier] = count;
}

bool Barriers::Signal(size_t wave, size_t barrier) {
  if (barrier != kWorkgroupBarrier) {
    signallers_[barrier] |= 1U << wave;
    depends_on_timing_ = depends_on_timing_ || HasSignalled(wave, barrier) || Joined(wave) != barrier ||
                         std::popcount(signallers_[barrier]) > members_[barrier];
  }
  waves_[wave].signalled |= 1U << barrier;
  if (barrier == kWorkgroupBarrier) arrived_ |= 1U << wave;
  if (barrier >= kFirstNamedBarrier) ++signals_[barrier];
  return Complete(barrier);
}

bool Barriers::End(size_t wave) {
  live_ &= ~(1U << wave);
  waves_[wave] = {};
  return Complete(kWorkgroupBarrier);
}

bool Barriers::Leave(size_t wave) {
  const std::optional<size_t> barrier = Joined(wave);
  Join(wave, 0);
  if (!barrier || members_[*barrier] == 0) return false;
  depends_on_timing_ = true;
  --members_[*barrier];
  return Complete(*barrier);
}

// One wave signals the cluster's barrier for its workgroup. The other workgroups are taken to do as this one does.
bool Barriers::Complete(size_t barrier) {
  if (barrier == kWorkgroupBarrier) {
    if (arrived_ == 0 || (live_ & ~arrived_) != 0) return false;
    arrived_ = 0;
  } else if (barrier != kClusterBarrier) {
    if (members_[barrier] == 0 || signals_[barrier] < members_[barrier]) return false;
    signals_[barrier] = 0;
  }
  for (size_t wave = 0; wave < waves_.size(); ++wave) {
    const bool is_told = (live_ >> wave & 1) != 0 && (barrier < kFirstNamedBarrier || Joined(wave) == barrier);
    if (is_told && waves_[wave].completions[barrier] < UINT8_MAX) ++waves_[wave].completions[barrier];
  }
  return true;
}

bool Barriers::Pass(size_t wave, size_t barrier) {
  Member& member = waves_[wave];
  if (member.completions[barrier] == 0) return false;
  depends_on_timing_ = depends_on_timing_ || !HasSignalled(wave, barrier);
  --member.completions[barrier];
  member.signalled &= ~(1U << barrier);
  return true;
}

uint64_t Barriers::Hash() const {
  uint64_t hash = uint64_t{live_} << 32 | arrived_;
  for (size_t barrier = 0; barrier < kBarrierCount; ++barrier)
    hash = hash * 65599 + (uint64_t{members_[barrier]} << 8) + signals_[barrier];
  for (const Member& member : waves_) {
    hash = Mix(hash) + (uint64_t{member.signalled} << 8) + member.joined;
    for (const uint8_t completions : member.completions) hash = hash * 257 + completions;
  }
  return hash;
}

}  // namespace wavecnt::inline verifier
