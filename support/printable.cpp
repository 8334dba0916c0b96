#include "support/printable.h"

#include <fmt/format.h>

#include <algorithm>

namespace wavecnt::inline support {
namespace {

bool IsC1(char c) { return (c & 0xe0) == 0x80; }
bool OpensC1(std::string_view text) { return text.size() > 1 && text[0] == '\xc2' && IsC1(text[1]); }

// Of the UTF-8 character that opens the text; 1 if none does.
size_t SequenceLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const size_t length = lead > 0xf4 || lead < 0xc2 ? 1 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  const bool is_whole = text.size() >= length &&
                        std::ranges::all_of(text.substr(1, length - 1), [](char c) { return (c & 0xc0) == 0x80; });
  return is_whole ? length : 1;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable(text);
  for (size_t at = 0, length = 0; at < text.size(); at += length) {
    const char c = text[at];
    length = SequenceLength(text.substr(at));
    if (((c & 0xe0) == 0 && c != '\t') || c == '\x7f' || IsC1(c) || OpensC1(text.substr(at)))
      printable.replace(at, length, length, '?');
  }
  return printable;
}

std::string WithControlsEscaped(std::string_view json) {
  std::string escaped;
  escaped.reserve(json.size());
  for (size_t at = 0; at < json.size(); ++at) {
    const bool is_c1 = OpensC1(json.substr(at));
    if (is_c1 || json[at] == '\x7f') {
      escaped += fmt::format("\\u{:04x}", static_cast<unsigned char>(json[is_c1 ? ++at : at]));
    } else {
      escaped += json[at];
    }
  }
  return escaped;
}

}  // namespace wavecnt::inline support
