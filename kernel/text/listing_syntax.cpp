#include "kernel/text/listing_syntax.h"

#include <algorithm>
#include <charconv>

#include "support/little_endian.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

std::optional<uint64_t> TakeHexadecimal(std::string_view& text, size_t fewest_digits, size_t most_digits) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  const auto digits = static_cast<size_t>(end - text.data());
  if (error != std::errc() || digits < fewest_digits || digits > most_digits || LeadingName(text).size() != digits)
    return std::nullopt;
  text = TrimLeft(text.substr(digits));
  return value;
}

std::string TakeWords(std::string_view& text) {
  std::string bytes;
  while (const std::optional<uint64_t> word = TakeHexadecimal(text, 8, 8)) bytes += LittleEndian(*word, 4);
  return bytes;
}

Listed ListedAfterMark(std::string_view text) {
  text = TrimLeft(text);
  std::string_view rest = text;
  const std::optional<uint64_t> address = TakeHexadecimal(rest, 8, 16);
  if (!address || !rest.starts_with(':')) return {std::nullopt, TakeWords(text)};
  rest = TrimLeft(rest.substr(1));
  return {address, TakeWords(rest)};
}

}  // namespace

Listed ListedInComment(std::string_view comment) {
  // A block comment's last slash may stand right before the two.
  if (const size_t close = comment.rfind("*///"); close != std::string_view::npos) comment.remove_prefix(close + 2);
  if (const size_t mark = comment.find("//"); mark != std::string_view::npos) {
    Listed listed = ListedAfterMark(comment.substr(mark + 2));
    if (listed.address) return listed;
  }
  for (size_t mark = comment.find(';'); mark != std::string_view::npos; mark = comment.find(';', mark + 1)) {
    Listed listed = ListedAfterMark(comment.substr(mark + 1, 200));
    if (!listed.empty()) return listed;
  }
  return {};
}

std::optional<DebuggerLine> ParseDebuggerLine(std::string_view line) {
  // The pager leaves its question at the start of the next line.
  constexpr std::string_view kPagerEnd = "paging--";
  if (line.starts_with("--Type <") && line.find(kPagerEnd) != std::string_view::npos) {
    line.remove_prefix(line.find(kPagerEnd) + kPagerEnd.size());
    line = TrimLeft(line.substr(line.starts_with('c') ? 1 : 0));
  }
  if (line.starts_with("=>")) line = TrimLeft(line.substr(2));
  if (!line.starts_with("0x")) return std::nullopt;
  line.remove_prefix(2);
  DebuggerLine parsed;
  parsed.listed.address = TakeHexadecimal(line, 1, 16);
  if (line.starts_with('<')) {
    const size_t close = std::min(line.find(">:\t"), line.find(">: "));
    if (close == std::string_view::npos) return std::nullopt;
    parsed.symbol = line.substr(1, std::min(close, line.rfind('+', close)) - 1);
    line.remove_prefix(close + 1);
  }
  if (!parsed.listed.address || !line.starts_with(':')) return std::nullopt;
  line = TrimLeft(line.substr(1));
  parsed.listed.bytes = TakeWords(line);
  while (const std::optional<uint64_t> byte = TakeHexadecimal(line, 2, 2))
    parsed.listed.bytes += static_cast<char>(*byte);
  parsed.code = TrimRight(line.substr(0, line.find('#')));
  // `x` prints data in the same form.
  if (parsed.code.empty() || IsDigit(parsed.code.front()) || parsed.code.front() == '-') return std::nullopt;
  return parsed;
}

std::optional<std::string_view> SymbolOn(std::string_view line) {
  const bool has_address = TakeHexadecimal(line, 8, 16).has_value();
  if (line.starts_with('<') && line.ends_with(">:")) return line.substr(1, line.size() - 3);
  if (has_address && line.size() > 1 && line.ends_with(':')) return line.substr(0, line.size() - 1);
  return std::nullopt;
}

bool IsFileHeading(std::string_view line) {
  return line.find("file format elf64-amdgpu") != std::string_view::npos ||
         line.find("file format ELF64-amdgpu") != std::string_view::npos;
}

bool LooksLikeInstruction(std::string_view code) {
  const std::string mnemonic = Lowercase(LeadingName(code));
  code.remove_prefix(mnemonic.size());
  if ((!code.empty() && !IsSpace(code.front())) || TrimLeft(code).starts_with('=')) return false;
  if (mnemonic == "exp" || mnemonic == "export")
    return NameMatches(TrimLeft(code), "mrt* pos* param* null* prim* dual*");
  return NameMatches(mnemonic,
                     "s_* v_* ds_* global_* buffer_* flat_* scratch_* image_* tbuffer_* lds_* tensor_* cluster_*");
}

bool IsIntermediateCode(std::string_view code) {
  const size_t value = code.find('%');
  return code.starts_with("shader: MESA_") || code.starts_with("ACO shader stage") || code == "BB0" ||
         (value != std::string_view::npos && value + 1 < code.size() && IsDigit(code[value + 1]));
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, LineEnd(text, 0));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return Trim(line);
}

}  // namespace wavecnt::inline kernel
