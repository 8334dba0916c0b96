// A fuzz target for each reader. Each may refuse its input, and must not crash or hang.
#pragma once

#include <span>
#include <string_view>

namespace wavecnt {

struct FuzzTarget {
  std::string_view name;  // Also its folder in seeds/.
  bool (*accepts)(std::string_view input);
};

std::span<const FuzzTarget> FuzzTargets();

}  // namespace wavecnt
