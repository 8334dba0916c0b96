#pragma once

#include <string_view>

namespace wavecnt::inline support {

// The linker's hash of the program or library that holds this code. It tells apart two builds of one version.
std::string_view BuildId();

}  // namespace wavecnt::inline support
