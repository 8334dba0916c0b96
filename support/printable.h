#pragma once

#include <string>
#include <string_view>

namespace wavecnt {

// The user's text with its control characters, tabs aside, replaced one for one, so that it cannot drive a terminal.
inline std::string Printable(std::string_view text) {
  std::string printable(text);
  for (char& c : printable) {
    if ((c >= 0 && c < ' ' && c != '\t') || c == '\x7f') c = '?';
  }
  return printable;
}

}  // namespace wavecnt
