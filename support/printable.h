// Keeps the user's text from driving a terminal.
#pragma once

#include <string>
#include <string_view>

namespace wavecnt::inline support {

// With each byte of a control character, tabs aside, replaced by '?'. That includes the C1 controls, whether in UTF-8
// or as the bytes of an 8-bit encoding.
std::string Printable(std::string_view text);

// JSON in UTF-8 may hold DEL and the C1 controls as they are. This escapes them, which changes no value.
std::string WithControlsEscaped(std::string_view json);

}  // namespace wavecnt::inline support
