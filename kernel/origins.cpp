#include "kernel/origins.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kCallMark = " @[ ";

uint32_t TakeNumber(std::string_view& text) {
  uint32_t number = 0;
  text = TrimLeft({std::from_chars(text.begin(), text.end(), number).ptr, text.end()});
  return number;
}

}  // namespace

void Origins::AddFile(std::string_view operands) {
  if (operands.empty() || !IsDigit(operands.front())) return;
  const uint32_t number = TakeNumber(operands);
  std::string name = TakeString(operands);
  std::filesystem::path path = name;
  if (operands.starts_with('"')) path /= name = TakeString(operands);
  paths_[name] = files_[number] = path.lexically_normal();
}

void Origins::AddLocation(std::string_view operands, std::string_view comment, uint64_t address) {
  const size_t calls = comment.find(kCallMark);
  if (calls != std::string_view::npos && calls_.back() != comment.substr(calls))
    calls_.emplace_back(comment.substr(calls));
  marks_.push_back({address, TakeNumber(operands), TakeNumber(operands), TakeNumber(operands),
                    calls == std::string_view::npos ? 0 : static_cast<uint32_t>(calls_.size() - 1)});
}

void Origins::AddComment(std::string_view comment, uint64_t address) {
  comment = TrimRight(comment);
  if (comment.ends_with("#ASMSTART") || comment.ends_with("#ASMEND"))
    is_inline_from_[address] = comment.ends_with("START");
}

bool Origins::IsInlineAssembly(uint64_t address) const {
  const auto after = is_inline_from_.upper_bound(address);
  return after != is_inline_from_.begin() && std::prev(after)->second;
}

std::vector<SourceLine> Origins::ParseCalls(std::string_view text) const {
  const auto take_number = [](std::string_view& place) -> uint32_t {
    const size_t colon = place.rfind(':');
    const std::optional<int64_t> number =
        colon == std::string_view::npos ? std::nullopt : ParseInteger(place.substr(colon + 1));
    if (number) place = place.substr(0, colon);
    return static_cast<uint32_t>(number.value_or(0));
  };
  std::vector<SourceLine> calls;
  while (text.starts_with(kCallMark) && calls.size() < kMostInlinedCalls) {
    text.remove_prefix(kCallMark.size());
    std::string_view place = text.substr(0, std::min(text.find(kCallMark), text.find(" ]")));
    text.remove_prefix(place.size());
    const uint32_t last = take_number(place);
    const uint32_t first = take_number(place);
    const auto known = paths_.find(place);
    calls.push_back(
        {known == paths_.end() ? std::string(place) : known->second, first == 0 ? last : first, first == 0 ? 0 : last});
  }
  return calls;
}

void Origins::Finish() {
  if (!std::ranges::is_sorted(marks_, {}, &Mark::address)) std::ranges::stable_sort(marks_, {}, &Mark::address);
}

std::optional<Origin> Origins::At(uint64_t address, uint64_t floor) const {
  // Line 0 marks code that belongs to no one line. The line before it is the best guide.
  for (auto mark = std::ranges::upper_bound(marks_, address, {}, &Mark::address); mark != marks_.begin();) {
    if ((--mark)->address < floor) break;
    if (mark->line == 0) continue;
    const auto file = files_.find(mark->file);
    if (file == files_.end()) break;
    return Origin{{file->second, mark->line, mark->column}, ParseCalls(calls_[mark->calls])};
  }
  return std::nullopt;
}

}  // namespace wavecnt::inline kernel
