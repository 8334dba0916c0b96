#include "emulator/checks/lds_races.h"

#include <fmt/core.h>

#include "emulator/each_lane.h"
#include "emulator/limits.h"
#include "kernel/wording.h"
#include "support/name_pattern.h"

namespace wavecnt::inline emulator {
namespace {

std::string_view NounOf(const Program& program, Stamp access, LdsUse use) {
  if (program.op(access.at()).Has(Trait::kTensor)) return use == LdsUse::kRead ? "tensor store" : "tensor load";
  if (program.op(access.at()).Has(Trait::kLoadsToLds)) return "direct load";
  return use == LdsUse::kRead ? "read" : use == LdsUse::kWrite ? "write" : "atomic";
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
           .producer_note = fmt::format("wave {}'s {} is here", earlier.wave(), noun)},
          cause};
}

}  // namespace

LdsRaces::LdsRaces(const Program& program, size_t bytes, size_t waves, WorkgroupFaults& faults)
    : program_(program), faults_(faults), shadow_(bytes, waves), passed_(waves) {}

void LdsRaces::Start(std::span<const OvertakenReads> replayed) {
  shadow_.Start();
  std::ranges::fill(passed_, PassedBarrier());
  overtaken_.clear();
  overtaken_pairs_.clear();
  replayed_.clear();
  for (const OvertakenReads& reads : replayed) {
    for (uint32_t byte = 0; byte < reads.clash.bytes; ++byte) replayed_[reads.clash.address + byte].push_back(&reads);
  }
}

Stamp LdsRaces::FromStart(Stamp stamp) const { return {stamp.bits - (uint64_t{shadow_.first_number()} << 32)}; }

void LdsRaces::Begin(const RunStep& step, size_t wave, const OldestInFlight& oldest) {
  if (shadow_.next_number() == UINT32_MAX)
    faults_.Stop(Rule::kUnchecked, step.at,
                 {.message = "one workgroup has made more LDS accesses than can be followed"});
  step_ = &step;
  is_synchronising_ = (step.is_poll && !step.memory->compares) || step.feeds_swap;
  const bool is_counter = step.lds_use == LdsUse::kAtomic && !step.memory->result.empty();
  stamp_ = shadow_.Begin(step, wave, oldest);
  // This orders what follows, and not the access itself, which may as well have come before the counter was set.
  if (is_synchronising_ || is_counter) shadow_.Acquire(wave, is_synchronising_ && !step.feeds_swap);
  if (is_counter && NameMatches(step.name, "*SWAP* DS_CMPST* DS_WRXCHG*")) swaps_.insert(step.at);
  if (step.lds_use != LdsUse::kRead && !step.memory->is_direct()) shadow_.Publish(wave, step.lds_use);
}

void LdsRaces::Read(const LocalAccess& access, const Payload& read, PayloadTwins& twins) {
  if (is_synchronising_) return;
  clashes_.clear();
  shadow_.Read(stamp_, access, clashes_);
  const Stamp later = FromStart(stamp_);
  const PassedBarrier barrier = passed_[later.wave()];
  for (Clash clash : clashes_) {
    clash.earlier = FromStart(clash.earlier);
    const DoubtId doubt =
        faults_.Doubt(Rule::kLdsRace, later.at(), clash.earlier.at(), [&program = program_, clash, later, barrier] {
          return DescribeRace(program, clash, later, LdsUse::kRead, barrier);
        });
    twins.Blur(read, clash.lane, access.first_byte + (clash.address - access.addresses[clash.lane]), clash.bytes, doubt,
               faults_);
  }
  if (!replayed_.empty()) DoubtReplayed(access, read, twins);
}

void LdsRaces::DoubtReplayed(const LocalAccess& access, const Payload& read, PayloadTwins& twins) {
  const Stamp own = FromStart(stamp_);
  const auto covers = [&](const OvertakenReads* reads) {
    return reads->clash.earlier.slot() == own.slot() && reads->clash.first_unknown <= own.number() &&
           own.number() < reads->write.number();
  };
  ForEachLane(access.lanes, [&](size_t lane) {
    for (uint32_t byte = 0; std::cmp_less(byte, access.bytes); ++byte) {
      const auto all = replayed_.find(access.addresses[lane] + byte);
      if (all == replayed_.end()) continue;
      const auto found = std::ranges::find_if(all->second, covers);
      if (found == all->second.end()) continue;
      OvertakenReads reads = **found;
      reads.clash.earlier = own;
      const DoubtId doubt = faults_.Doubt(Rule::kLdsRace, reads.write.at(), own.at(), [&program = program_, reads] {
        return DescribeRace(program, reads.clash, reads.write, reads.write_use, reads.barrier);
      });
      twins.Blur(read, lane, access.first_byte + byte, 1, doubt, faults_);
    }
  });
}

void LdsRaces::NoteOvertaken(Clash clash) {
  const bool is_new = overtaken_pairs_.emplace(stamp_.at(), clash.earlier.at()).second;
  if (!is_new && overtaken_.size() >= RunLimits::kRacingReads) return;
  clash.first_unknown -= shadow_.first_number();
  overtaken_.push_back({clash, FromStart(stamp_), step_->lds_use, passed_[stamp_.wave()]});
}

// An atomic store is a plain one to the hardware. It is taken for one where its wave has just swapped that word.
bool LdsRaces::Unlocks(const LocalAccess& access) const {
  if (access.lanes == 0) return false;
  const Stamp swap = shadow_.LastAtomic(stamp_.wave(), access.addresses[FirstLaneOf(access.lanes)]);
  return swap.number() >= shadow_.first_number() + passed_[stamp_.wave()].first_after && swaps_.contains(swap.at());
}

bool LdsRaces::Write(const LocalAccess& access, const uint8_t* lds, const Payload& data) {
  if (is_synchronising_) return false;
  clashes_.clear();
  const bool is_unlock = step_->lds_use == LdsUse::kWrite && Unlocks(access);
  if (is_unlock) shadow_.Publish(stamp_.wave(), LdsUse::kAtomic);
  const bool is_atomic = step_->lds_use == LdsUse::kAtomic || is_unlock;
  if (is_atomic) shadow_.Update(stamp_, access, clashes_);
  const bool may_overlap = !is_atomic && shadow_.Write(stamp_, access, lds, data, clashes_);
  for (Clash clash : clashes_) {
    clash.earlier = FromStart(clash.earlier);
    if (clash.earlier_use == LdsUse::kRead) {
      NoteOvertaken(clash);
      continue;
    }
    faults_.Report(Rule::kLdsRace, stamp_.at(), [&] {
      return DescribeRace(program_, clash, FromStart(stamp_), step_->lds_use, passed_[stamp_.wave()]);
    });
  }
  return may_overlap;
}

void LdsRaces::DoubtOverwrittenLanes(const LocalAccess& access, const Payload& data, LocalMemory& lds) {
  ForEachLane(access.lanes, [&](size_t lane) {
    for (uint32_t byte = 0; std::cmp_less(byte, access.bytes); ++byte) {
      const uint32_t address = access.addresses[lane] + byte;
      const uint8_t lost = data.Of(lane)[access.first_byte + byte];
      if (lds.bytes()[address] == lost) continue;
      const auto word = [lane, wave = stamp_.wave(), first = access.addresses[lane]] {
        return LoggedFault{
            {.message = fmt::format("lane {} of wave {} writes LDS at {:#x}, where another lane writes another value",
                                    lane, wave, first)}};
      };
      lds.Doubt(address, lost, faults_.Doubt(Rule::kLdsRace, stamp_.at(), kNowhere, word));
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
