// Small pieces of the assembler's lexical grammar.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavecnt::inline support {

inline bool IsSpace(char c) { return c == ' ' || c == '\t'; }
inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || IsDigit(c) || c == '_' || c == '.' || c == '$';
}

inline std::string_view TrimLeft(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  return text;
}

inline std::string_view TrimRight(std::string_view text) {
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view Trim(std::string_view text) { return TrimLeft(TrimRight(text)); }

inline std::string_view LeadingName(std::string_view text) {
  size_t length = 0;
  while (length < text.size() && IsNameCharacter(text[length])) ++length;
  return text.substr(0, length);
}

// Removes and returns what stands before the first `separator`, which is removed too.
std::string_view TakeUntil(std::string_view& text, char separator);

// The length of the quoted string that opens `text`, quotes included; all of `text` if it is not closed.
size_t QuotedLength(std::string_view text);
std::string_view Unquoted(std::string_view text);

// Removes the quoted string that opens `text`, if one does, and returns it with its escapes undone.
std::string TakeString(std::string_view& text);

// The length of the character constant that opens `text`, as ';' or '\n', or 0.
size_t CharacterLength(std::string_view text);

inline bool EndsLine(char c) { return c == '\n' || c == '\r'; }
size_t LineEnd(std::string_view text, size_t at);
// Where the next comment starts, or else the line ends.
size_t CodeEnd(std::string_view text, size_t at);

// Whether `wanted` holds for one of the names in the text. A number is no name.
template <typename Predicate>
bool AnyName(std::string_view text, const Predicate& wanted) {
  while (!text.empty()) {
    const std::string_view name = LeadingName(text);
    text.remove_prefix(name.empty() ? 1 : name.size());
    if (!name.empty() && !IsDigit(name.front()) && wanted(name)) return true;
  }
  return false;
}

// The length of the label that opens `text`, colon included, or 0. Its name may hold macro parameters.
size_t LabelLength(std::string_view text);

inline std::string_view WithoutLabels(std::string_view code) {
  while (const size_t label = LabelLength(code)) code = TrimLeft(code.substr(label));
  return code;
}

// LF, CRLF and a lone CR each count once.
uint32_t CountLineEnds(std::string_view text);

std::string Lowercase(std::string_view text);

// Decimal or 0x hexadecimal, with an optional minus sign, and nothing else.
std::optional<int64_t> ParseInteger(std::string_view text);

}  // namespace wavecnt::inline support
