#pragma once

#include <string_view>

namespace wavecnt {

// Whether `name` matches one of the space-separated `patterns`, in which * stands for any text.
bool NameMatches(std::string_view name, std::string_view patterns);

}  // namespace wavecnt
