// How the optimiser tells that one version of a function is better than another.
//
// With many waves, a change also shifts their phases, and may gain or lose by luck. So it must gain where a wave has
// its SIMD to itself, and over all the loads together, and may lose no more than luck does under any.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

struct Load {
  int waves = 0;  // For each SIMD; 0 for as many as fit.
  std::optional<uint64_t> seed = {};
};

inline constexpr auto kLoads = std::to_array<Load>({{1}, {1, 1}, {2, 2}, {}});

// The cycles that each of the functions takes, or nothing for one that cannot be timed, or that does not end in time.
using Cycles = std::vector<std::optional<int64_t>>;
using CostFunction = std::function<Cycles(const Program&, const std::vector<uint32_t>& functions, Load)>;

struct Score {
  std::array<int64_t, kLoads.size()> cycles = {};
  int64_t padding = 0;

  int64_t alone() const { return cycles.front(); }
  int64_t full() const { return cycles.back(); }
  bool operator==(const Score&) const = default;
};

// What a version is held against.
struct Standing {
  Score first;  // Before any change.
  Score best;

  bool Allows(size_t load, int64_t cycles) const;
  // Of a score whose cycles it allows.
  bool IsBeatenBy(const Score& score) const;
};

// Nothing for a function that cannot be timed, or whose standing does not allow its time. `standings` may be empty.
std::vector<std::optional<Score>> Scores(const Program& program, const std::vector<uint32_t>& functions,
                                         const CostFunction& cost, const std::vector<Standing>& standings);

}  // namespace wavecnt::inline verifier
