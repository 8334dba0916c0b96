#include "support/scan.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace wavecnt::inline support {

std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

size_t QuotedLength(std::string_view text) {
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\') ++at;
  }
  return text.size();
}

std::string_view Unquoted(std::string_view text) {
  return text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

std::string TakeString(std::string_view& text) {
  const size_t length = text.starts_with('"') ? QuotedLength(text) : 0;
  const std::string_view quoted = Unquoted(text.substr(0, length));
  text = TrimLeft(text.substr(length));
  std::string plain;
  for (const char* at = quoted.begin(); at < quoted.end(); ++at) {
    if (*at != '\\' || at + 1 == quoted.end()) {
      plain += *at;
      continue;
    }
    // Compilers write each byte outside ASCII as three octal digits.
    auto byte = static_cast<unsigned>(static_cast<unsigned char>(*++at));
    at = std::max(at, std::from_chars(at, at + std::min<ptrdiff_t>(3, quoted.end() - at), byte, 8).ptr - 1);
    plain += static_cast<char>(byte);
  }
  return plain;
}

size_t CharacterLength(std::string_view text) {
  const size_t length = text.starts_with("'\\") ? 4 : 3;
  const bool is_closed = text.size() >= length && text.front() == '\'' && text[length - 1] == '\'';
  return is_closed && !EndsLine(text[length - 2]) ? length : 0;
}

size_t LineEnd(std::string_view text, size_t at) {
  while (at < text.size() && !EndsLine(text[at])) ++at;
  return at;
}

size_t CodeEnd(std::string_view text, size_t at) {
  static constexpr auto kMayEndCode = [] {
    std::array<bool, 256> marks = {};
    for (const char c : std::string_view(";/'\"\r\n")) marks[static_cast<uint8_t>(c)] = true;
    return marks;
  }();
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (!kMayEndCode[static_cast<uint8_t>(c)]) continue;
    if (c == ';' || EndsLine(c)) break;
    if (c == '/' && at + 1 < text.size() && (text[at + 1] == '/' || text[at + 1] == '*')) break;
    if (c == '\'') at += std::max<size_t>(CharacterLength(text.substr(at)), 1) - 1;
    if (c == '"') at += QuotedLength(text.substr(at, LineEnd(text, at) - at)) - 1;
  }
  return at;
}

size_t LabelLength(std::string_view text) {
  if (text.find(':') == std::string_view::npos) return 0;
  size_t at = text.starts_with('"') ? QuotedLength(text) : 0;
  while (at < text.size()) {
    if (IsNameCharacter(text[at]) || text[at] == '@' || text[at] == '?') {
      ++at;
    } else if (text[at] == '\\') {
      at += text.substr(at).starts_with("\\()") ? 3 : 2;
    } else {
      break;
    }
  }
  if (at == 0) return 0;
  while (at < text.size() && IsSpace(text[at])) ++at;
  return at < text.size() && text[at] == ':' ? at + 1 : 0;
}

uint32_t CountLineEnds(std::string_view text) {
  uint32_t count = 0;
  for (size_t at = 0; at < text.size(); ++at)
    count += text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r')) ? 1 : 0;
  return count;
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  absl::AsciiStrToLower(&lower);
  return lower;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - value : value);
}

}  // namespace wavecnt::inline support
