#include "emulator/checks/lds_races.h"

#include <fmt/core.h>

#include "emulator/each_lane.h"
#include "emulator/limits.h"
#include "kernel/wording.h"

namespace wavecnt::inline emulator {
namespace {

std::string_view NounOf(const Program& program, Stamp access, LdsUse use) {
  if (program.op(access.at()).Has(Trait::kTensor)) return use == LdsUse::kRead ? "tensor store" : "tensor load";
  if (program.op(access.at()).Has(Trait::kLoadsToLds)) return "direct load";
  return use == LdsUse::kRead ? "read" : use == LdsUse::kWrite ? "write" : "atomic";
}

uint32_t ReplayKey(uint32_t address, Stamp read) { return address << 8 | static_cast<uint32_t>(read.slot()); }

bool ExcusesLaterWrite(LdsRole role, LdsUse use) {
  return role == LdsRole::kPoll || (role == LdsRole::kPeek && use == LdsUse::kAtomic);
}

// Numbers count from the workgroup's first access.
LoggedFault DescribeRace(const Program& program, const Clash& clash, Stamp later, LdsUse use, PassedBarrier barrier) {
  const Stamp earlier = clash.earlier;
  const std::string_view noun = NounOf(program, earlier, clash.earlier_use);
  const bool is_own = earlier.wave() == later.wave();
  const bool was_in_flight = earlier.number() < barrier.first_after;
  const std::string lack =
      is_own ? fmt::format("while its own {} there may be in flight", noun)
      : was_in_flight
          ? fmt::format("while wave {}'s {} there may be in flight; the barrier at {} needs a stricter wait",
                        earlier.wave(), noun, PlaceName(program, barrier.at))
          : fmt::format("with no barrier after wave {}'s {} there", earlier.wave(), noun);
  const uint64_t cause = uint64_t{barrier.at} << 8 | Index(use) << 2 | (is_own ? 2 : was_in_flight ? 1 : 0);
  return {{.producer = earlier.at(),
           .message = fmt::format("wave {} {} LDS at {:#x}, {}", later.wave(),
                                  use == LdsUse::kRead ? "reads" : "writes", clash.address, lack),
           .producer_note = fmt::format("wave {}'s {} is here", earlier.wave(), noun),
           .race = is_own          ? RaceCause::kOwnInFlight
                   : was_in_flight ? RaceCause::kInFlightAtBarrier
                                   : RaceCause::kNoBarrier},
          cause};
}

}  // namespace

LdsRaces::LdsRaces(const Program& program, size_t bytes, size_t waves, WorkgroupFaults& faults, Rehearser rehearse)
    : program_(program),
      faults_(faults),
      shadow_(bytes, waves),
      roles_(std::move(rehearse)),
      before_(bytes + 4 * Payload::kLaneWords),
      passed_(waves) {}

void LdsRaces::Start(std::span<const OvertakenReads> replayed) {
  shadow_.Start();
  roles_.Start();
  std::ranges::fill(before_, 0);
  std::ranges::fill(passed_, PassedBarrier());
  overtaken_.clear();
  overtaken_pairs_.clear();
  replayed_.clear();
  replayed_waves_.assign(replayed.empty() ? 0 : before_.size(), 0);
  for (const OvertakenReads& reads : replayed) {
    for (uint32_t address = reads.clash.address; address < reads.clash.address + reads.clash.bytes; ++address) {
      replayed_[ReplayKey(address, reads.clash.earlier)].push_back({&reads, &reads});
      replayed_waves_[address] |= 1U << reads.clash.earlier.wave();
    }
  }
  for (auto& [key, all] : replayed_) {
    for (size_t index = all.size() - 1; index > 0; --index) {
      if (all[index].widest->clash.first_unknown < all[index - 1].widest->clash.first_unknown)
        all[index - 1].widest = all[index].widest;
    }
  }
}

const OvertakenReads* LdsRaces::FindReplayed(uint32_t address, Stamp read) const {
  const auto all = replayed_.find(ReplayKey(address, read));
  if (all == replayed_.end()) return nullptr;
  const auto next = std::ranges::partition_point(
      all->second, [&](const Replayed& one) { return one.reads->write.number() <= read.number(); });
  if (next == all->second.end()) return nullptr;
  for (const OvertakenReads* reads : {next->reads, next->widest}) {
    if (reads->clash.first_unknown <= read.number()) return reads;
  }
  return nullptr;
}

std::vector<OvertakenReads> LdsRaces::TakeOvertaken() {
  std::erase_if(overtaken_, [&](const OvertakenReads& reads) {
    return ExcusesLaterWrite(roles_.Known(reads.clash.earlier.at()), reads.write_use);
  });
  return std::move(overtaken_);
}

Stamp LdsRaces::FromStart(Stamp stamp) const { return {stamp.bits - (uint64_t{shadow_.first_number()} << 32)}; }

void LdsRaces::Begin(const RunStep& step, size_t wave, const OldestInFlight& oldest) {
  if (shadow_.next_number() == UINT32_MAX)
    faults_.Stop(Rule::kUnchecked, step.at,
                 {.message = "one workgroup has made more LDS accesses than can be followed"});
  step_ = &step;
  use_ = step.lds_use;
  stamp_ = shadow_.Begin(step, wave, oldest);
  if (step.swaps) swaps_.insert(step.at);
}

void LdsRaces::Acquire(Stamp source) {
  shadow_.Acquire(stamp_.wave(), source);
  seen_waves_ |= uint64_t{1} << source.wave();
}

// With the earlier access. A poll may not come before the write that first sets its flag, since it could find anything.
bool LdsRaces::MayMeet(LdsRole role, const Clash& clash) const {
  if (clash.earlier_use == LdsUse::kAtomic) return role != LdsRole::kData;
  return role == LdsRole::kPoll && clash.earlier_use == LdsUse::kWrite && !shadow_.WasUnset(clash.address);
}

void LdsRaces::Read(const LocalAccess& access, const Payload& read, PayloadTwins& twins) {
  clashes_.clear();
  shadow_.Read(stamp_, access, clashes_);
  if (!clashes_.empty() && !step_->memory->is_direct()) {
    const LdsRole role = roles_.OfRead({*step_, stamp_.wave(), access, clashes_.front().lane}, before_.data(), false);
    for (const Clash& clash : clashes_) {
      if (role == LdsRole::kPoll) Acquire(clash.earlier);
    }
    std::erase_if(clashes_, [&](const Clash& clash) { return MayMeet(role, clash); });
  }
  const Stamp later = FromStart(stamp_);
  const PassedBarrier barrier = passed_[later.wave()];
  uint32_t doubted_write = kNowhere;
  DoubtId doubt = 0;
  for (Clash clash : clashes_) {
    clash.earlier = FromStart(clash.earlier);
    if (clash.earlier.at() != doubted_write) {
      doubted_write = clash.earlier.at();
      doubt = faults_.Doubt(Rule::kLdsRace, later.at(), doubted_write, [&program = program_, clash, later, barrier] {
        return DescribeRace(program, clash, later, LdsUse::kRead, barrier);
      });
    }
    twins.Blur(read, clash.lane, access.first_byte + (clash.address - access.addresses[clash.lane]), clash.bytes, doubt,
               faults_);
  }
  if (!replayed_.empty()) DoubtReplayed(access, read, twins);
}

void LdsRaces::DoubtReplayed(const LocalAccess& access, const Payload& read, PayloadTwins& twins) {
  const Stamp own = FromStart(stamp_);
  std::optional<LdsRole> role;
  if (step_->memory->is_direct()) role = LdsRole::kData;
  std::pair<uint32_t, DoubtId> last = {kNowhere, 0};  // With the write that it is for.
  ForEachLane(access.lanes, [&](size_t lane) {
    for (uint32_t byte = 0; std::cmp_less(byte, access.bytes); ++byte) {
      const uint32_t address = access.addresses[lane] + byte;
      const OvertakenReads* found =
          (replayed_waves_[address] >> own.wave() & 1) != 0 ? FindReplayed(address, own) : nullptr;
      if (found == nullptr) continue;
      if (!role) role = roles_.OfRead({*step_, own.wave(), access, lane}, before_.data(), true);
      if (ExcusesLaterWrite(*role, found->write_use)) continue;
      if (last.first != found->write.at()) last = {found->write.at(), DoubtOfOvertaken(*found, own)};
      twins.Blur(read, lane, access.first_byte + byte, 1, last.second, faults_);
    }
  });
}

DoubtId LdsRaces::DoubtOfOvertaken(OvertakenReads reads, Stamp read) {
  reads.clash.earlier = read;
  return faults_.Doubt(Rule::kLdsRace, reads.write.at(), read.at(), [&program = program_, reads] {
    return DescribeRace(program, reads.clash, reads.write, reads.write_use, reads.barrier);
  });
}

void LdsRaces::NoteOvertaken(Clash clash) {
  if (ExcusesLaterWrite(roles_.Known(clash.earlier.at()), use_)) return;
  const bool is_new = overtaken_pairs_.emplace(stamp_.at(), clash.earlier.at()).second;
  if (!is_new && overtaken_.size() >= RunLimits::kRacingReads) return;
  clash.first_unknown -= shadow_.first_number();
  overtaken_.push_back({clash, FromStart(stamp_), use_, passed_[stamp_.wave()]});
}

// An atomic store is a plain one to the hardware. It is taken for one where its wave has just swapped that word.
bool LdsRaces::Unlocks(const LocalAccess& access) const {
  bool unlocks = access.lanes != 0 && !swaps_.empty();
  ForEachLane(unlocks ? access.lanes : 0, [&](size_t lane) {
    const Stamp swap = shadow_.LastAtomic(stamp_.wave(), access.addresses[lane]);
    unlocks = unlocks && swap.number() >= shadow_.first_number() + passed_[stamp_.wave()].first_after &&
              swaps_.contains(swap.at());
  });
  return unlocks;
}

void LdsRaces::ReportClashes() {
  for (Clash clash : clashes_) {
    clash.earlier = FromStart(clash.earlier);
    if (clash.earlier_use == LdsUse::kRead) {
      NoteOvertaken(clash);
      continue;
    }
    faults_.Report(Rule::kLdsRace, stamp_.at(),
                   [&] { return DescribeRace(program_, clash, FromStart(stamp_), use_, passed_[stamp_.wave()]); });
  }
}

bool LdsRaces::Write(const LocalAccess& access, const uint8_t* lds, const Payload& data) {
  clashes_.clear();
  use_ = !step_->memory->is_direct() && Unlocks(access) ? LdsUse::kAtomic : LdsUse::kWrite;
  if (use_ == LdsUse::kAtomic) {
    shadow_.MeetAtomic(access, clashes_);
    shadow_.RecordAtomic(stamp_, access);
  }
  const bool may_overlap = use_ == LdsUse::kWrite && shadow_.Write(stamp_, access, lds, data, clashes_);
  ReportClashes();
  WithSize(access.bytes, [&, before = before_.data()](auto size) {
    ForEachLaneQuickly(access.lanes, [&](size_t lane) {
      std::memcpy(before + access.addresses[lane], lds + access.addresses[lane], size);
    });
  });
  return may_overlap;
}

// What it acquires orders what follows, and not the atomic itself, which may as well have come before its word was set.
void LdsRaces::BeginUpdate(const LocalAccess& access, const uint8_t* lds) {
  clashes_.clear();
  shadow_.MeetAtomic(access, clashes_);
  if (access.lanes != 0 && !step_->memory->result.empty() && access.first_byte == 0) {
    const std::vector<Stamp> sources = shadow_.UnknownSources(access);
    const LdsRole role =
        roles_.OfAtomic({*step_, stamp_.wave(), access, FirstLaneOf(access.lanes)}, before_.data(), !sources.empty());
    for (const Stamp source : sources) {
      if (role != LdsRole::kData) Acquire(source);
    }
    std::erase_if(clashes_, [&](const Clash& clash) { return MayMeet(role, clash); });
  }
  ReportClashes();
  ForEachLane(access.lanes, [&](size_t lane) {
    std::memcpy(before_update_.Of(lane), lds + access.addresses[lane], static_cast<size_t>(access.bytes));
  });
}

// A poll that changes nothing is only a read, even if it is made with an atomic.
void LdsRaces::EndUpdate(const LocalAccess& access, const uint8_t* lds) {
  const auto size = static_cast<size_t>(access.bytes);
  LocalAccess changed = access;
  ForEachLane(access.lanes, [&](size_t lane) {
    if (std::memcmp(before_update_.Of(lane), lds + access.addresses[lane], size) == 0) {
      changed.lanes &= ~LaneBit(lane);
    } else {
      std::memcpy(&before_[access.addresses[lane]], before_update_.Of(lane), size);
    }
  });
  shadow_.RecordAtomic(stamp_, roles_.Known(stamp_.at()) == LdsRole::kPoll ? changed : access);
}

void LdsRaces::DoubtOverwrittenLanes(const LocalAccess& access, const Payload& data, LocalMemory& lds) {
  DoubtId doubt = 0;
  ForEachLane(access.lanes, [&](size_t lane) {
    for (uint32_t byte = 0; std::cmp_less(byte, access.bytes); ++byte) {
      const uint32_t address = access.addresses[lane] + byte;
      const uint8_t lost = data.Of(lane)[access.first_byte + byte];
      if (lds.bytes()[address] == lost) continue;
      const auto word = [lane, wave = stamp_.wave(), first = access.addresses[lane]] {
        return LoggedFault{
            {.message = fmt::format("lane {} of wave {} writes LDS at {:#x}, where another lane writes another value",
                                    lane, wave, first),
             .race = RaceCause::kOneInstruction}};
      };
      if (doubt == 0) doubt = faults_.Doubt(Rule::kLdsRace, stamp_.at(), kNowhere, word);
      lds.Doubt(address, lost, doubt);
    }
  });
}

void LdsRaces::Release(size_t barrier) {
  shadow_.Release(barrier);
  released_at_[barrier] = shadow_.next_number() - shadow_.first_number();
}

void LdsRaces::Pass(size_t wave, size_t barrier, uint32_t at) {
  shadow_.Pass(wave, barrier);
  passed_[wave] = {at, released_at_[barrier]};
}

}  // namespace wavecnt::inline emulator
