#pragma once

#include <string>
#include <string_view>

namespace wavecnt::inline reports {

// A patch that `git apply` and `patch -p1` take; empty if the texts are the same. It is short where the changes are
// small and scattered, as repairs are, and correct whatever they are.
std::string UnifiedDiff(std::string_view path, std::string_view before, std::string_view after);

}  // namespace wavecnt::inline reports
