#include "emulator/memory/local_memory.h"

#include <algorithm>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {

LocalMemory::LocalMemory(size_t size, bool follows_doubts) : size_(size), bytes_(size + 4 * Payload::kLaneWords) {
  if (!follows_doubts) return;
  states_.resize(bytes_.size());
  twins_ = std::make_unique_for_overwrite<Twins[]>(bytes_.size());
  doubts_ = std::make_unique_for_overwrite<DoubtId[]>(bytes_.size());
}

void LocalMemory::Clear() {
  std::ranges::fill(bytes_, 0);
  std::ranges::fill(states_, State::kUnset);
}

void LocalMemory::Read(const LocalAccess& access, Payload& payload) const {
  WithSize(access.bytes, [&, from = bytes_.data(), into = payload.Of(0) + access.first_byte](auto size) {
    ForEachLaneQuickly(access.lanes, [from, into, size, addresses = access.addresses.data()](size_t lane) {
      std::memcpy(into + 4 * Payload::kLaneWords * lane, from + addresses[lane], size);
    });
  });
}

void LocalMemory::Write(const LocalAccess& access, const Payload& payload) {
  WithSize(access.bytes, [&, into = bytes_.data(), from = payload.Of(0) + access.first_byte](auto size) {
    ForEachLaneQuickly(access.lanes, [from, into, size, addresses = access.addresses.data()](size_t lane) {
      std::memcpy(into + addresses[lane], from + 4 * Payload::kLaneWords * lane, size);
    });
  });
}

void LocalMemory::Update(const LocalAccess& access, const MemoryStep& step, Payload& payload) {
  ForEachLane(access.lanes, [&](size_t lane) {
    ApplyAtomicAt(step, &bytes_[access.addresses[lane]], payload.Of(lane) + access.first_byte);
  });
}

inline bool LocalMemory::IsSettled(uint32_t address, size_t bytes) const {
  std::array<uint64_t, 2> states = {};
  std::memcpy(states.data(), &states_[address], bytes);
  return (states[0] | states[1]) == 0;
}

inline LocalMemory::Twins LocalMemory::TwinsOfUnset(size_t address) const {
  return {static_cast<uint8_t>(TwinOf(0, bytes_[address], address)),
          static_cast<uint8_t>(TwinOf(1, bytes_[address], address))};
}

uint8_t LocalMemory::TwinAt(size_t twin, size_t address) const {
  if (states_[address] == State::kSettled) return bytes_[address];
  return (states_[address] == State::kUnset ? TwinsOfUnset(address) : twins_[address])[twin];
}

void LocalMemory::ReadDoubts(const LocalAccess& access, const Payload& real, PayloadTwins& twins,
                             const WorkgroupFaults& faults, const std::function<DoubtId(uint32_t)>& unset) const {
  LaneSet unsettled = 0;
  WithSize(access.bytes, [&](auto size) {
    ForEachLaneQuickly(access.lanes,
                       [&](size_t lane) { unsettled |= IsSettled(access.addresses[lane], size) ? 0 : LaneBit(lane); });
  });
  if (unsettled == 0) return;
  twins.Begin(real);
  twins.lanes |= unsettled;
  DoubtId never_written = 0;
  WithSize(access.bytes, [&, states = states_.data(), held = twins_.get(), doubts = doubts_.get()](auto size) {
    ForEachLane(unsettled, [&](size_t lane) {
      const uint32_t first = access.addresses[lane];
      uint8_t* first_twin = twins.payloads[0].Of(lane) + access.first_byte;
      uint8_t* second_twin = twins.payloads[1].Of(lane) + access.first_byte;
      DoubtId gravest = twins.doubts[lane];
      for (uint32_t byte = 0; byte < size; ++byte) {
        const uint32_t address = first + byte;
        const State state = states[address];
        if (state == State::kSettled) continue;
        if (state == State::kUnset && never_written == 0) never_written = unset(address);
        gravest = faults.Graver(gravest, state == State::kUnset ? never_written : doubts[address]);
        const Twins both = state == State::kUnset ? TwinsOfUnset(address) : held[address];
        first_twin[byte] = both[0];
        second_twin[byte] = both[1];
      }
      twins.doubts[lane] = gravest;
    });
  });
}

void LocalMemory::WriteDoubts(const LocalAccess& access, const Payload& real, const PayloadTwins& twins) {
  WithSize(access.bytes, [&](auto size) {
    ForEachLaneQuickly(access.lanes, [&](size_t lane) { std::memset(&states_[access.addresses[lane]], 0, size); });
  });
  ForEachLane(access.lanes & twins.lanes, [&](size_t lane) {
    const uint8_t* own = real.Of(lane) + access.first_byte;
    const uint8_t* first = twins.payloads[0].Of(lane) + access.first_byte;
    const uint8_t* second = twins.payloads[1].Of(lane) + access.first_byte;
    for (size_t byte = 0; std::cmp_less(byte, access.bytes); ++byte) {
      if (first[byte] == own[byte] && second[byte] == own[byte]) continue;
      const size_t address = access.addresses[lane] + byte;
      states_[address] = State::kInDoubt;
      doubts_[address] = twins.doubts[lane];
      twins_[address] = {first[byte], second[byte]};
    }
  });
}

void LocalMemory::Doubt(uint32_t address, uint8_t other, DoubtId doubt) {
  if (states_[address] == State::kSettled) {
    states_[address] = State::kInDoubt;
    doubts_[address] = doubt;
    twins_[address].fill(other);
  }
}

void LocalMemory::UpdateWithDoubts(const LocalAccess& access, const MemoryStep& step, Payload& real,
                                   PayloadTwins& twins, const WorkgroupFaults& faults,
                                   const std::function<DoubtId(uint32_t)>& unset) {
  const auto size = static_cast<size_t>(access.bytes);
  ForEachLane(access.lanes, [&](size_t lane) {
    const uint32_t first = access.addresses[lane];
    for (uint32_t address = first; address < first + size; ++address) {
      if (states_[address] != State::kSettled)
        twins.Add(real, lane, states_[address] == State::kUnset ? unset(address) : doubts_[address], faults);
    }
    std::array<std::array<uint8_t, sizeof(uint64_t)>, kTwinCount> words = {};
    for (size_t twin = 0; twins.lanes != 0 && twin < kTwinCount; ++twin) {
      for (size_t byte = 0; byte < size; ++byte) words[twin][byte] = TwinAt(twin, first + byte);
      ApplyAtomicAt(step, words[twin].data(), twins.payloads[twin].Of(lane) + access.first_byte);
    }
    ApplyAtomicAt(step, &bytes_[first], real.Of(lane) + access.first_byte);
    for (size_t byte = 0; (twins.lanes & LaneBit(lane)) != 0 && byte < size; ++byte) {
      const bool differs = words[0][byte] != bytes_[first + byte] || words[1][byte] != bytes_[first + byte];
      states_[first + byte] = differs ? State::kInDoubt : State::kSettled;
      doubts_[first + byte] = twins.doubts[lane];
      twins_[first + byte] = {words[0][byte], words[1][byte]};
    }
  });
}

}  // namespace wavecnt::inline emulator
