#pragma once

#include <string>

#include "driver/input.h"

namespace wavecnt::inline driver {

// A line for each function: its target, its kind, its instructions and its name.
absl::StatusOr<std::string> ListFunctions(const Buffer& input, const Options& options);

}  // namespace wavecnt::inline driver
