// Between masks with a bit for each lane and vectors with a word for each, in loops that vectorise.
#pragma once

#include <array>
#include <cstring>

#include "emulator/register_file.h"

namespace wavecnt::inline emulator {

inline constexpr size_t kLanesInWord = 32;

inline constexpr auto kBitOfLane = [] {
  std::array<uint32_t, kLanesInWord> bits = {};
  for (size_t lane = 0; lane < kLanesInWord; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

inline bool IsLaneIn(LaneSet set, size_t lane) { return (set >> lane & 1) != 0; }

// `from` may be `to`. The compiler is told which, since it gives up vectors where two arrays may overlap.
template <typename Function>
void MapWords(const LaneWords& from, LaneWords& to, size_t lanes, Function function) {
  const auto map_apart = [&](const uint32_t* in, uint32_t* __restrict out) {
    for (size_t lane = 0; lane < lanes; ++lane) out[lane] = function(in[lane]);
  };
  if (&from != &to) return map_apart(from.data(), to.data());
  for (size_t lane = 0; lane < lanes; ++lane) to[lane] = function(to[lane]);
}

// These take 32 or 64 lanes, or fewer where the words past them do not matter.

inline void FillLanes(LaneWords& words, uint32_t value, size_t lanes) {
  for (size_t lane = 0; lane < kLanesInWord; ++lane) words[lane] = value;
  if (lanes <= kLanesInWord) return;
  for (size_t lane = kLanesInWord; lane < kWidestWave; ++lane) words[lane] = value;
}

inline void SpreadMask(LaneWords& words, LaneSet set, size_t lanes) {
  for (size_t first = 0; first < lanes; first += kLanesInWord) {
    const auto bits = static_cast<uint32_t>(set >> first);
    for (size_t lane = 0; lane < kLanesInWord; ++lane) words[first + lane] = (bits & kBitOfLane[lane]) != 0 ? 1 : 0;
  }
}

// Each flag is all ones or all zeros.
inline LaneSet GatherMask(const LaneWords& flags, size_t lanes) {
  LaneSet set = 0;
  for (size_t first = 0; first < lanes; first += kLanesInWord) {
    uint32_t bits = 0;
    for (size_t lane = 0; lane < kLanesInWord; ++lane) bits |= flags[first + lane] & kBitOfLane[lane];
    set |= LaneSet{bits} << first;
  }
  return set;
}

inline void CopyLanes(LaneWords& __restrict to, const LaneWords& from, LaneSet set) {
  for (size_t first = 0; first < kWidestWave; first += kLanesInWord) {
    const auto bits = static_cast<uint32_t>(set >> first);
    if (bits == UINT32_MAX) {
      std::memcpy(&to[first], &from[first], kLanesInWord * sizeof(uint32_t));
    } else if (bits != 0) {
      for (size_t lane = 0; lane < kLanesInWord; ++lane) {
        const uint32_t taken = (bits & kBitOfLane[lane]) != 0 ? UINT32_MAX : 0;
        to[first + lane] = (from[first + lane] & taken) | (to[first + lane] & ~taken);
      }
    }
  }
}

}  // namespace wavecnt::inline emulator
