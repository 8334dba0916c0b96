#include "emulator/waves/local_access.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/each_lane.h"
#include "emulator/lds_census.h"

namespace wavecnt::inline emulator {
namespace {

// Kernels aim a lane far past the end of LDS, or at -1, to have it dropped. An index of -1 is another matter.
bool DropsLaneOnPurpose(uint32_t address, const Target& target) {
  constexpr uint32_t kFirstNegative = 0xfffff000;
  return address >= MostLdsBytes(target) && (address < kFirstNegative || address == UINT32_MAX);
}

}  // namespace

// Scratch holds a thread's variables, as its registers do.
DoubtId LocalTransfer::UnsetAt(const LocalMemory& memory, uint32_t address) {
  if (&memory == &wave_.scratch) {
    const auto word = [address, size = workgroup_.setup.scratch_bytes, wave = wave_.number] {
      return LoggedFault{
          {.message = fmt::format("lane {} of wave {} reads its scratch at offset {} before anything has set it",
                                  address / size, wave, address % size)}};
    };
    return workgroup_.faults.Doubt(Rule::kUnsetRegister, step_.at, kNowhere, word);
  }
  if (LdsCensus* census = workgroup_.setup.launch.census) census->AddUnsetRead(step_.at);
  return workgroup_.faults.Doubt(Rule::kUnsetLds, step_.at, 0, [address, wave = wave_.number] {
    return LoggedFault{
        {.message = fmt::format("wave {} reads LDS at {:#x} before anything has set it", wave, address)}};
  });
}

void LocalTransfer::Move(LocalMemory& memory, const LocalAccess& access, LdsUse use) {
  const bool follows_doubts = workgroup_.follows_doubts;
  if (use == LdsUse::kRead) {
    memory.Read(access, payload_);
  } else if (use == LdsUse::kWrite) {
    memory.Write(access, payload_);
    if (follows_doubts) memory.WriteDoubts(access, payload_, twins_);
    ForEachLane(workgroup_.setup.ends_in_lds && &memory == &workgroup_.lds ? access.lanes & twins_.lanes : 0,
                [&](size_t lane) {
                  if (workgroup_.faults.IsOfRace(twins_.doubts[lane]))
                    workgroup_.faults.Reach(twins_.doubts[lane], step_.at, Sink::kStore);
                });
  } else if (follows_doubts) {
    memory.UpdateWithDoubts(access, memory_, payload_, twins_, workgroup_.faults,
                            [&](uint32_t address) { return UnsetAt(memory, address); });
  } else {
    memory.Update(access, memory_, payload_);
  }
}

void LocalTransfer::InScratch() {
  const uint32_t size = workgroup_.setup.scratch_bytes;
  LaneWords addresses;
  LaneSet inside = 0;
  ForEachLane(where_.scratch, [&](size_t lane) {
    const uint64_t address = where_.address[lane];
    addresses[lane] = static_cast<uint32_t>(lane * size + address);
    if (address + static_cast<uint64_t>(memory_.bytes) <= size) {
      inside |= LaneBit(lane);
      return;
    }
    std::memset(payload_.Of(lane), 0, static_cast<size_t>(memory_.bytes));
    workgroup_.faults.Report(Rule::kOutOfBounds, step_.at, [&] {
      return LoggedFault{
          {.message = fmt::format(
               "lane {} of wave {} {} its scratch at offset {}, and the descriptor gives it {} bytes", lane,
               wave_.number, step_.op.Has(Trait::kLoad) ? "reads" : "writes", static_cast<int32_t>(address), size)}};
    });
  });
  const LdsUse use = step_.op.Has(Trait::kLoad)    ? LdsUse::kRead
                     : step_.op.Has(Trait::kStore) ? LdsUse::kWrite
                                                   : LdsUse::kAtomic;
  const LocalAccess access = {inside, addresses, memory_.bytes};
  Move(wave_.scratch, access, use);
  if (use != LdsUse::kRead || !workgroup_.follows_doubts) return;
  wave_.scratch.ReadDoubts(access, payload_, twins_, workgroup_.faults,
                           [this](uint32_t address) { return UnsetAt(wave_.scratch, address); });
}

LaneSet LocalTransfer::Overrunning(size_t part) const {
  const LaneWords& addresses = where_.in_lds[part];
  const uint64_t end = std::min(workgroup_.setup.lds_bytes, where_.lds_limit);
  const auto bytes = static_cast<uint64_t>(memory_.lds_bytes());
  if (where_.lds == wave_.registers.all_lanes() && end >= bytes) {
    // An address past the last that fits sets the top bit of one of the two. This way the loop is vectorised.
    const auto last = static_cast<uint32_t>(end - bytes);
    const auto lanes = static_cast<size_t>(wave_.registers.lanes);
    uint32_t bits = 0;
    for (size_t lane = 0; lane < lanes; ++lane) bits |= addresses[lane] | (last - addresses[lane]);
    if (bits <= INT32_MAX) return 0;
  }
  LaneSet overrunning = 0;
  ForEachLane(where_.lds, [&](size_t lane) { overrunning |= addresses[lane] + bytes > end ? LaneBit(lane) : 0; });
  return overrunning;
}

LaneSet LocalTransfer::KeptInLds(size_t part) {
  LaneSet kept = where_.lds;
  overrunning_[part] = Overrunning(part);
  ForEachLane(overrunning_[part], [&](size_t lane) {
    if (where_.in_lds[part][lane] < std::min<size_t>(workgroup_.lds.size(), where_.lds_limit)) return;
    kept &= ~LaneBit(lane);
    if (step_.lds_use != LdsUse::kWrite)
      std::memset(payload_.Of(lane) + part * static_cast<size_t>(memory_.bytes), 0, static_cast<size_t>(memory_.bytes));
  });
  return kept;
}

void LocalTransfer::CheckBounds(const LocalAccess& access, LaneSet overrunning) {
  const uint32_t size = std::min(workgroup_.setup.lds_bytes, where_.lds_limit);
  const bool is_limited = size < workgroup_.setup.lds_bytes;
  const bool reads = step_.lds_use == LdsUse::kRead;
  ForEachLane(overrunning, [&](size_t lane) {
    const uint32_t address = access.addresses[lane];
    if (DropsLaneOnPurpose(address, workgroup_.setup.target)) return;
    const auto word = [=, &memory = *step_.memory, wave = wave_.number] {
      return LoggedFault{
          {.message = fmt::format("{} {} LDS at byte {}, and {} {} bytes{}", NameOfAccessor(memory, lane, wave),
                                  reads ? "reads" : "writes", static_cast<int32_t>(address),
                                  is_limited ? "M0 limits it to" : "the launch has", size,
                                  size == 0 && !is_limited ? "; --lds gives it dynamic LDS" : "")},
          size == 0 ? 1U : 0U};
    };
    if (!reads && workgroup_.setup.launch.stops_at_overrun)
      workgroup_.faults.Stop(Rule::kLdsBounds, step_.at, word().fault);
    if (!reads) return workgroup_.faults.Report(Rule::kLdsBounds, step_.at, word);
    const size_t inside = size - std::min(address, size);
    twins_.Blur(payload_, lane, access.first_byte + inside, static_cast<size_t>(access.bytes) - inside,
                workgroup_.faults.Doubt(Rule::kLdsBounds, step_.at, 0, word), workgroup_.faults);
  });
}

void LocalTransfer::BeginInLds() {
  if (workgroup_.races) workgroup_.races->Begin(step_, wave_.number, wave_.in_flight.Oldest());
  if (workgroup_.skipped_barriers) workgroup_.skipped_barriers->TouchLds(wave_.number, step_.at);
}

void LocalTransfer::MoveInLds() {
  std::optional<LdsRaces>& races = workgroup_.races;
  std::array<LaneSet, 2> kept = {};
  const auto access_of = [&](size_t part) {
    return LocalAccess{kept[part], where_.in_lds[part], memory_.lds_bytes(), part * static_cast<size_t>(memory_.bytes)};
  };
  const bool reads = step_.lds_use == LdsUse::kRead;
  for (size_t part = 0; std::cmp_less(part, memory_.parts); ++part) {
    kept[part] = KeptInLds(part);
    if (LdsCensus* census = workgroup_.setup.launch.census)
      census->Add(step_.at, where_.lds, where_.in_lds[part], static_cast<uint32_t>(memory_.lds_bytes()), !reads);
    const bool writes = races && step_.lds_use == LdsUse::kWrite;
    const bool updates = races && step_.lds_use == LdsUse::kAtomic;
    const bool may_overlap = writes && races->Write(access_of(part), workgroup_.lds.bytes(), payload_);
    if (updates) races->BeginUpdate(access_of(part), workgroup_.lds.bytes());
    Move(workgroup_.lds, access_of(part), step_.lds_use);
    if (updates) races->EndUpdate(access_of(part), workgroup_.lds.bytes());
    if (may_overlap) races->DoubtOverwrittenLanes(access_of(part), payload_, workgroup_.lds);
  }
  // The twins start as copies, so all parts must have been read by now.
  for (size_t part = 0; workgroup_.follows_doubts && std::cmp_less(part, memory_.parts); ++part) {
    const LocalAccess access = access_of(part);
    const LaneSet overrunning = overrunning_[part];
    if (overrunning != 0) CheckBounds(access, overrunning);
    if (!reads) continue;
    workgroup_.lds.ReadDoubts(access, payload_, twins_, workgroup_.faults,
                              [this](uint32_t address) { return UnsetAt(workgroup_.lds, address); });
    if (races) races->Read(access, payload_, twins_);
  }
  if (races && workgroup_.global_races) OrderGlobalMemory(races->TakeSeenWaves(), workgroup_.global_races->order());
}

// A flag is at most two words wide.
void LocalTransfer::OrderGlobalMemory(uint64_t seen_waves, WaveOrder& order) const {
  ForEachLane(seen_waves, [&](size_t writer) { order.SeeLdsFlag(wave_.number, writer, step_.at); });
  if (step_.lds_use != LdsUse::kRead && !memory_.is_direct() && memory_.bytes * memory_.parts <= 8)
    order.WriteLds(wave_.number, step_.at);
}

}  // namespace wavecnt::inline emulator
