// What the user says of how kernels are launched.
#pragma once

#include <array>
#include <optional>
#include <vector>
#include "kernel/annotation.h"

namespace wavecnt {

using WorkgroupShape = std::array<int, 3>;

// "256" or "16,16". Throws StatementError.
WorkgroupShape ParseWorkgroupShape(std::string_view text);

// In workgroups: the size of a grid, or a place in one.
using GridPoint = std::array<uint32_t, 3>;

// "64" or "32,32". Throws StatementError.
GridPoint ParseGrid(std::string_view text);

struct LaunchSettings {
  std::optional<WorkgroupShape> shape;
  std::vector<ArgumentSetting> arguments;
};

}  // namespace wavecnt
