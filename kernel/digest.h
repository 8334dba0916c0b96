#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace wavecnt::inline kernel {

// A cryptographic hash of the parts and of where each ends, in hexadecimal.
std::string DigestOf(std::initializer_list<std::string_view> parts);

}  // namespace wavecnt::inline kernel
