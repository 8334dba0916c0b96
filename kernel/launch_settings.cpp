#include "kernel/launch_settings.h"

#include <fmt/core.h>

#include "kernel/input_error.h"
#include "kernel/wording.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// Up to three sizes with commas between them. Empty if that is not the text, or their product is over `most`.
template <typename Sizes>
std::optional<Sizes> ParseSizes(std::string_view text, int64_t most) {
  Sizes sizes = {1, 1, 1};
  int64_t product = 1;
  for (size_t dimension = 0; dimension == 0 || !text.empty(); ++dimension) {
    const int64_t size = ParseInteger(TakeUntil(text, ',')).value_or(0);
    if (dimension == sizes.size() || size < 1 || size > most / product) return std::nullopt;
    sizes[dimension] = static_cast<Sizes::value_type>(size);
    product *= size;
  }
  return sizes;
}

}  // namespace

WorkgroupShape ParseWorkgroupShape(std::string_view text) {
  if (const auto shape = ParseSizes<WorkgroupShape>(text, kMostWorkgroupThreads)) return *shape;
  throw StatementError(
      fmt::format("'{}' is not a shape of up to {} threads, as 256 or 16,16 is", text, kMostWorkgroupThreads));
}

GridPoint ParseGrid(std::string_view text) {
  if (const auto grid = ParseSizes<GridPoint>(text, UINT32_MAX)) return *grid;
  throw StatementError(fmt::format("'{}' is not a grid of up to {} workgroups, as 1024 or 32,32 is", text, UINT32_MAX));
}

void OverrideArguments(const std::vector<ArgumentSetting>& later, std::vector<ArgumentSetting>& arguments) {
  for (const ArgumentSetting& setting : later) {
    std::erase_if(arguments, [&](const ArgumentSetting& earlier) { return earlier.name == setting.name; });
    arguments.push_back(setting);
  }
}

LaunchSettings LaunchSettings::For(const std::string& kernel) const {
  LaunchSettings own;
  const auto adopt = [&](const auto& launch) {
    if (launch.shape) own.shape = launch.shape;
    if (launch.grid) own.grid = launch.grid;
    if (launch.dynamic_lds_bytes) own.dynamic_lds_bytes = launch.dynamic_lds_bytes;
    OverrideArguments(launch.arguments, own.arguments);
  };
  for (const PatternLaunch& launch : by_pattern) {
    if (FunctionMatches(kernel, launch.pattern)) adopt(launch);
  }
  adopt(*this);
  return own;
}

}  // namespace wavecnt::inline kernel
