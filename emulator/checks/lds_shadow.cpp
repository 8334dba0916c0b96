#include "emulator/checks/lds_shadow.h"

#include <algorithm>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {
namespace {

// The queues of ds_* and flat_* instructions, which keep the order of the program with each other.
constexpr size_t kPlainQueues = 2;
static_assert(kFollowedEvents[0] == Event::kLds && kFollowedEvents[1] == Event::kFlatLds);

void SplitGranules(std::vector<Stamp>& stamps, uint32_t by_bits) {
  std::vector<Stamp> split(stamps.size() << by_bits);
  for (size_t granule = 0; granule < split.size(); ++granule) split[granule] = stamps[granule >> by_bits];
  stamps = std::move(split);
}

}  // namespace

LdsShadow::LdsShadow(size_t bytes, size_t waves)
    : bytes_(bytes + 4 * Payload::kLaneWords),
      waves_(waves),
      writes_(bytes_ >> granule_bits_),
      was_unset_(bytes_ / 4),
      known_(waves) {
  for (Accesses* accesses : {&reads_, &copies_, &atomics_}) accesses->by_wave.resize(waves);
}

// The numbers run on, so that nothing need be cleared: every wave knows of all that earlier workgroups did.
void LdsShadow::Start() {
  if (next_number_ > INT32_MAX) *this = LdsShadow(bytes_ - 4 * Payload::kLaneWords, waves_);
  first_number_ = next_number_;
  for (Knowledge& knowledge : known_) std::fill_n(knowledge.begin(), waves_ * Stamp::kSlotsOfWave, first_number_);
  handovers_.assign(waves_, {});
}

void LdsShadow::Learn(Knowledge& knowledge, const Knowledge& told) const {
  for (size_t slot = 0, end = waves_ * Stamp::kSlotsOfWave; slot < end; ++slot)
    knowledge[slot] = std::max(knowledge[slot], told[slot]);
}

void LdsShadow::SetOwn(Knowledge& knowledge, size_t wave, const OldestInFlight& oldest) const {
  for (size_t queue = 0; queue < kLdsQueues; ++queue) {
    uint32_t& known = knowledge[wave * Stamp::kSlotsOfWave + queue];
    known = std::max(known, std::min(oldest[queue], next_number_));
  }
}

Stamp LdsShadow::Begin(const RunStep& step, size_t wave, const OldestInFlight& oldest) {
  const size_t queue = std::min<size_t>(std::countr_zero(step.queues_in_lds), kLdsQueues - 1);
  const bool is_direct = step.memory->is_direct();
  if (step.lds_use != LdsUse::kRead && !is_direct) KeepHandover(wave, oldest);
  std::copy_n(known_[wave].begin(), waves_ * Stamp::kSlotsOfWave, ordered_.begin());
  SetOwn(ordered_, wave, oldest);
  uint32_t* own = &ordered_[wave * Stamp::kSlotsOfWave];
  if (!is_direct) std::fill_n(own, kPlainQueues, UINT32_MAX);
  // Async loads report in order that they are done, but may reach LDS in any.
  if (kFollowedEvents[queue] != Event::kAsyncLoad) own[queue] = UINT32_MAX;
  return Stamp::Of(next_number_++, step.at, wave, queue);
}

uint32_t LdsShadow::UnknownWaves(const Knowledge& latest) const {
  uint32_t waves = 0;
  for (size_t wave = 0; wave < waves_; ++wave) {
    uint32_t unknown = 0;
    for (size_t slot = wave * Stamp::kSlotsOfWave; slot < (wave + 1) * Stamp::kSlotsOfWave; ++slot)
      unknown |= latest[slot] >= ordered_[slot] ? 1 : 0;
    waves |= unknown << wave;
  }
  return waves;
}

void LdsShadow::FitGranules(const LocalAccess& access) {
  auto low_bits = static_cast<uint32_t>(access.bytes);
  if (access.lanes == UINT64_MAX || access.lanes == UINT32_MAX) {
    for (size_t lane = 0, end = access.lanes == UINT32_MAX ? 32 : 64; lane < end; ++lane)
      low_bits |= access.addresses[lane];
  } else {
    ForEachLane(access.lanes, [&](size_t lane) { low_bits |= access.addresses[lane]; });
  }
  const auto bits = static_cast<uint32_t>(std::countr_zero(low_bits));
  if (bits >= granule_bits_) return;
  SplitGranules(writes_, granule_bits_ - bits);
  for (Accesses* accesses : {&reads_, &copies_, &atomics_}) {
    for (Stamps& stamps : accesses->by_wave) SplitGranules(stamps, granule_bits_ - bits);
  }
  granule_bits_ = bits;
}

template <typename Visit>
void LdsShadow::ForEachGranule(const LocalAccess& access, const Visit& visit) const {
  const uint32_t bits = granule_bits_;
  const size_t count = static_cast<size_t>(access.bytes) >> bits;
  const uint32_t* addresses = access.addresses.data();
  if (count == 1) return ForEachLaneQuickly(access.lanes, [&](size_t lane) { visit(lane, addresses[lane] >> bits); });
  ForEachLane(access.lanes, [&](size_t lane) {
    const size_t first = addresses[lane] >> bits;
    for (size_t granule = first; granule < first + count; ++granule) visit(lane, granule);
  });
}

Stamp* LdsShadow::Record(Accesses& accesses, Stamp stamp) {
  accesses.latest[stamp.slot()] = stamp.number();
  Stamps& stamps = accesses.by_wave[stamp.wave()];
  stamps.resize(writes_.size());
  return stamps.data();
}

void LdsShadow::AddClash(size_t lane, size_t granule, Stamp earlier, LdsUse use, std::vector<Clash>& clashes) const {
  const auto address = static_cast<uint32_t>(granule << granule_bits_);
  Clash* last = clashes.empty() ? nullptr : &clashes.back();
  if (last != nullptr && last->lane == lane && last->earlier.bits == earlier.bits &&
      last->address + last->bytes == address) {
    last->bytes += 1U << granule_bits_;
  } else {
    clashes.push_back({lane, address, 1U << granule_bits_, earlier, use, ordered_[earlier.slot()]});
  }
}

void LdsShadow::FindClashes(const Accesses& accesses, LdsUse use, const LocalAccess& access,
                            std::vector<Clash>& clashes) const {
  ForEachLane(UnknownWaves(accesses.latest), [&](size_t wave) {
    const Stamps& stamps = accesses.by_wave[wave];
    ForEachGranule(access, [&](size_t lane, size_t granule) {
      if (!IsOrdered(stamps[granule])) AddClash(lane, granule, stamps[granule], use, clashes);
    });
  });
}

bool LdsShadow::HasKnownCopy(size_t granule) const {
  return std::ranges::any_of(copies_.by_wave, [&](const Stamps& stamps) {
    return !stamps.empty() && stamps[granule].number() > writes_[granule].number() && IsOrdered(stamps[granule]);
  });
}

void LdsShadow::Read(Stamp stamp, const LocalAccess& access, std::vector<Clash>& clashes) {
  FitGranules(access);
  if (UnknownWaves(latest_writes_) != 0) {
    ForEachGranule(access, [&](size_t lane, size_t granule) {
      if (!IsOrdered(writes_[granule]) && !HasKnownCopy(granule))
        AddClash(lane, granule, writes_[granule], LdsUse::kWrite, clashes);
    });
  }
  FindClashes(atomics_, LdsUse::kAtomic, access, clashes);
  ForEachGranule(access,
                 [reads = Record(reads_, stamp), stamp](size_t /*lane*/, size_t granule) { reads[granule] = stamp; });
}

bool LdsShadow::Write(Stamp stamp, const LocalAccess& access, const uint8_t* lds, const Payload& data,
                      std::vector<Clash>& clashes) {
  FitGranules(access);
  const auto is_unchanged = [&](size_t lane, size_t address, size_t bytes) {
    return std::memcmp(lds + address, data.Of(lane) + access.first_byte + (address - access.addresses[lane]), bytes) ==
           0;
  };
  const size_t earlier_clashes = clashes.size();
  FindClashes(reads_, LdsUse::kRead, access, clashes);
  FindClashes(copies_, LdsUse::kWrite, access, clashes);
  // A copy harms neither another copy, nor a read that has come after the first store of its value.
  const auto is_harmless = [&](const Clash& clash) {
    const Stamp first = writes_[clash.address >> granule_bits_];
    return (clash.earlier_use == LdsUse::kWrite || (!IsOrdered(first) && clash.earlier.number() > first.number())) &&
           is_unchanged(clash.lane, clash.address, clash.bytes);
  };
  clashes.erase(std::remove_if(clashes.begin() + static_cast<ptrdiff_t>(earlier_clashes), clashes.end(), is_harmless),
                clashes.end());
  FindClashes(atomics_, LdsUse::kAtomic, access, clashes);
  latest_writes_[stamp.slot()] = stamp.number();
  bool overlaps = false;
  ForEachGranule(access, [&](size_t lane, size_t granule) {
    Stamp& last = writes_[granule];
    overlaps |= last.bits == stamp.bits;
    const bool meets = !IsOrdered(last) && last.bits != stamp.bits;
    if (meets && is_unchanged(lane, granule << granule_bits_, size_t{1} << granule_bits_)) {
      Record(copies_, stamp)[granule] = stamp;
      return;
    }
    if (meets) AddClash(lane, granule, last, LdsUse::kWrite, clashes);
    if (last.bits != stamp.bits) was_unset_[(granule << granule_bits_) / 4] = last.number() < first_number_ ? 1 : 0;
    last = stamp;
  });
  return overlaps;
}

void LdsShadow::MeetAtomic(const LocalAccess& access, std::vector<Clash>& clashes) {
  FitGranules(access);
  FindClashes(reads_, LdsUse::kRead, access, clashes);
  ForEachGranule(access, [&](size_t lane, size_t granule) {
    if (!IsOrdered(writes_[granule]) && !HasKnownCopy(granule))
      AddClash(lane, granule, writes_[granule], LdsUse::kWrite, clashes);
  });
}

void LdsShadow::RecordAtomic(Stamp stamp, const LocalAccess& access) {
  ForEachGranule(access, [atomics = Record(atomics_, stamp), stamp](size_t /*lane*/, size_t granule) {
    atomics[granule] = stamp;
  });
}

// A wave also hands on what it has learnt of others, which matters once not all waves take every barrier.
void LdsShadow::Signal(size_t wave, size_t barrier, const OldestInFlight& oldest) {
  SetOwn(known_[wave], wave, oldest);
  Learn(carried_[barrier], known_[wave]);
}

void LdsShadow::Pass(size_t wave, size_t barrier) {
  Learn(known_[wave], released_[barrier]);
  handovers_[wave].has_learnt = true;
}

// For a write that has been forgotten, the oldest that is kept stands in. That can only order more.
void LdsShadow::KeepHandover(size_t wave, const OldestInFlight& oldest) {
  constexpr size_t kMostHandovers = 256;
  auto& [latest, has_learnt] = handovers_[wave];
  latest.push_back(
      {next_number_, oldest,
       std::exchange(has_learnt, false) ? std::make_shared<const Knowledge>(known_[wave]) : latest.back().known});
  if (latest.size() > kMostHandovers) latest.pop_front();
}

std::vector<Stamp> LdsShadow::UnknownSources(const LocalAccess& access) {
  FitGranules(access);
  std::vector<Stamp> sources;
  const auto add = [&](const Stamps& stamps) {
    ForEachGranule(access, [&](size_t /*lane*/, size_t granule) {
      const Stamp stamp = stamps[granule];
      if (!IsOrdered(stamp) && (sources.empty() || sources.back().bits != stamp.bits)) sources.push_back(stamp);
    });
  };
  add(writes_);
  ForEachLane(UnknownWaves(atomics_.latest), [&](size_t wave) { add(atomics_.by_wave[wave]); });
  return sources;
}

// What it learns of itself does not count: its own accesses may still be in flight at the next barrier.
void LdsShadow::Acquire(size_t wave, Stamp source) {
  Knowledge& knowledge = known_[wave];
  if (source.wave() == wave || source.number() < knowledge[source.slot()]) return;
  handovers_[wave].has_learnt = true;
  knowledge[source.slot()] = source.number() + 1;
  const std::deque<Handover>& latest = handovers_[source.wave()].latest;
  const auto handover = std::ranges::lower_bound(latest, source.number(), {}, &Handover::number);
  if (source.queue() >= kPlainQueues || handover == latest.end()) return;
  OldestInFlight own;
  std::copy_n(&knowledge[wave * Stamp::kSlotsOfWave], own.size(), own.begin());
  OldestInFlight oldest = handover->oldest;
  for (uint32_t& number : oldest) number = std::min(number, source.number());
  std::fill_n(oldest.begin(), kPlainQueues, source.number());
  Learn(knowledge, *handover->known);
  SetOwn(knowledge, source.wave(), oldest);
  std::ranges::copy(own, &knowledge[wave * Stamp::kSlotsOfWave]);
}

}  // namespace wavecnt::inline emulator
