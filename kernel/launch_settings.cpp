#include "kernel/launch_settings.h"

#include <fmt/core.h>
#include "kernel/input_error.h"
#include "support/scan.h"

namespace wavecnt {

WorkgroupShape ParseWorkgroupShape(std::string_view text) {
  constexpr int64_t kMostThreads = 1024;
  WorkgroupShape shape = {1, 1, 1};
  int64_t threads = 1;
  std::string_view rest = text;
  for (size_t dimension = 0; dimension == 0 || !rest.empty(); ++dimension) {
    const int64_t size = ParseInteger(TakeUntil(rest, ',')).value_or(0);
    if (dimension == shape.size() || size < 1 || size > kMostThreads / threads)
      throw StatementError(
          fmt::format("'{}' is not a shape of up to {} threads, as 256 or 16,16 is", text, kMostThreads));
    shape[dimension] = static_cast<int>(size);
    threads *= size;
  }
  return shape;
}

GridPoint ParseGrid(std::string_view text) {
  GridPoint grid = {1, 1, 1};
  int64_t workgroups = 1;
  std::string_view rest = text;
  for (size_t dimension = 0; dimension == 0 || !rest.empty(); ++dimension) {
    const int64_t size = ParseInteger(TakeUntil(rest, ',')).value_or(0);
    if (dimension == grid.size() || size < 1 || size > UINT32_MAX / workgroups)
      throw StatementError(
          fmt::format("'{}' is not a grid of up to {} workgroups, as 1024 or 32,32 is", text, UINT32_MAX));
    grid[dimension] = static_cast<uint32_t>(size);
    workgroups *= size;
  }
  return grid;
}

}  // namespace wavecnt
