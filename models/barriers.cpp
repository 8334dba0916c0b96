#include "models/barriers.h"

#include <utility>

#include "support/random.h"

namespace wavecnt::inline models {

size_t Barriers::Add() {
  ++live_;
  waves_.emplace_back();
  return waves_.size() - 1;
}

void Barriers::SetMembers(size_t barrier, uint8_t count) {
  depends_on_timing_ = depends_on_timing_ || (signallers_[barrier] != 0 && members_[barrier] != count);
  members_[barrier] = count;
}

bool Barriers::Signal(size_t wave, size_t barrier) {
  Member& member = waves_[wave];
  if (barrier != kWorkgroupBarrier) {
    if ((member.ever_signalled >> barrier & 1) == 0) ++signallers_[barrier];
    member.ever_signalled |= 1U << barrier;
    depends_on_timing_ = depends_on_timing_ || HasSignalled(wave, barrier) || Joined(wave) != barrier ||
                         signallers_[barrier] > members_[barrier];
  }
  member.signalled |= 1U << barrier;
  if (barrier == kWorkgroupBarrier && !std::exchange(member.has_arrived, true)) ++arrived_;
  if (barrier >= kFirstNamedBarrier) ++signals_[barrier];
  return Complete(barrier);
}

bool Barriers::End(size_t wave) {
  --live_;
  if (waves_[wave].has_arrived) --arrived_;
  waves_[wave] = {.is_live = false};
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
    if (arrived_ == 0 || arrived_ < live_) return false;
    arrived_ = 0;
    for (Member& member : waves_) member.has_arrived = false;
  } else if (barrier != kClusterBarrier) {
    if (members_[barrier] == 0 || signals_[barrier] < members_[barrier]) return false;
    signals_[barrier] = 0;
  }
  for (size_t wave = 0; wave < waves_.size(); ++wave) {
    const bool is_told = IsLive(wave) && (barrier < kFirstNamedBarrier || Joined(wave) == barrier);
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

}  // namespace wavecnt::inline models
