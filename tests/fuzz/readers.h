// A fuzz target for each reader. Each may refuse its input, and must not crash or hang.
#pragma once

#include <span>
#include <string_view>

namespace wavecnt {

struct FuzzTarget {
  std::string_view name;  // Also its folder in seeds/.
  bool (*accepts)(std::string_view input);
  bool may_run_long = false;  // Its input can ask for a huge launch, which need only end when it is told to.
};

std::span<const FuzzTarget> FuzzTargets();

}  // namespace wavecnt
