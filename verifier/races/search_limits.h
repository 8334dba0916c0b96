// How far the searches for races go. To meet a limit makes a verdict less complete, and never wrong.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>

namespace wavecnt::inline verifier {

// How many states a fork may keep apart. One more is merged with the nearest of them.
struct ForkRoom {
  size_t states = 0;
  // Of the states with the same addresses. Each direct load that may be skipped would double them.
  int ways_in_flight = 1;
  int runs = INT_MAX;             // From each state.
  bool keeps_known_bits = false;  // In the addresses that are merged for lack of room.
};

struct SearchLimits {
  static constexpr ForkRoom kAmple = {.states = 24, .ways_in_flight = 4, .keeps_known_bits = true};
  // Once a third of the work is spent, the rest of the kernel matters more than the detail of one loop.
  static constexpr ForkRoom kPressed = {.states = 12};
  // What cannot be complete is only looked over for suspects.
  static constexpr ForkRoom kCursory = {.states = 2, .runs = 2};

  // A loop that numbers count is run as it is, up to here. From then on each iteration ends in a fork.
  static constexpr uint32_t kLongLoop = 256;
  static constexpr uint32_t kLongLoopIfPressed = 16;
  // Of branches within branches, in a wave that is run by itself.
  static constexpr int kDeepestBranch = 64;
  // If a wave has more unordered accesses to the same bytes, only the first and the last are kept apart.
  static constexpr size_t kLikeAccesses = 32;

  // The confirmation goes on this often from one state, and from all the states at one position.
  static constexpr int kVisitsOfState = 2;
  static constexpr int kVisitsOfPosition = 64;

  // Work is counted in steps of one wave, so that a result does not depend on the machine. This allows for some dozens
  // of runs through a kernel.
  static constexpr int64_t StepsFor(int64_t instructions, size_t waves) {
    return std::min<int64_t>((32 * instructions + 16'000) * static_cast<int64_t>(std::min<size_t>(waves, 8)),
                             4'000'000);
  }
};

}  // namespace wavecnt::inline verifier
