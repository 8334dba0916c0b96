// What the user says of how kernels are launched.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernel/annotation.h"

namespace wavecnt::inline kernel {

inline constexpr int kMostWorkgroupThreads = 1024;

using WorkgroupShape = std::array<int, 3>;

// "256" or "16,16". Throws StatementError.
WorkgroupShape ParseWorkgroupShape(std::string_view text);

// In workgroups: the size of a grid, or a place in one.
using GridPoint = std::array<uint32_t, 3>;

// Workgroups are numbered with x first.
inline uint64_t NumberInGrid(const GridPoint& grid, const GridPoint& place) {
  return place[0] + grid[0] * (place[1] + uint64_t{grid[1]} * place[2]);
}

inline GridPoint PlaceInGrid(const GridPoint& grid, uint64_t number) {
  const uint64_t row = number / grid[0];
  return {static_cast<uint32_t>(number % grid[0]), static_cast<uint32_t>(row % grid[1]),
          static_cast<uint32_t>(row / grid[1])};
}

// "64" or "32,32". Throws StatementError.
GridPoint ParseGrid(std::string_view text);

// What a compiler has stored beside a kernel, since its metadata does not say.
struct StoredLaunch {
  std::string kernel;
  int threads = 0;
  int dynamic_lds_bytes = 0;
  std::vector<std::string> argument_names;
  std::vector<std::string> argument_types = {};  // "i32", "f16*"
};

// For the kernels whose names match a shell pattern.
struct PatternLaunch {
  std::string pattern;
  std::optional<WorkgroupShape> shape;
  std::vector<ArgumentSetting> arguments;
  std::optional<GridPoint> grid = {};
  std::optional<int> dynamic_lds_bytes = {};
};

struct LaunchSettings {
  std::optional<WorkgroupShape> shape;
  std::vector<ArgumentSetting> arguments;
  std::optional<GridPoint> grid = {};
  std::optional<int> dynamic_lds_bytes = {};
  std::optional<StoredLaunch> stored = {};
  // A later pattern overrules an earlier one. The first four fields overrule every pattern.
  std::vector<PatternLaunch> by_pattern = {};

  // What the user has stated of one kernel.
  LaunchSettings For(const std::string& kernel) const;
};

// Adds each of `later` in place of any that has its name.
void OverrideArguments(const std::vector<ArgumentSetting>& later, std::vector<ArgumentSetting>& arguments);

}  // namespace wavecnt::inline kernel
