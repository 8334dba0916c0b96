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

// "64" or "32,32". Throws StatementError.
GridPoint ParseGrid(std::string_view text);

// What a compiler has stored beside a kernel, since its metadata does not say.
struct StoredLaunch {
  std::string kernel;
  int threads = 0;
  int dynamic_lds_bytes = 0;
  std::vector<std::string> argument_names;
};

struct LaunchSettings {
  std::optional<WorkgroupShape> shape;
  std::vector<ArgumentSetting> arguments;
  std::optional<StoredLaunch> stored = {};
};

}  // namespace wavecnt::inline kernel
