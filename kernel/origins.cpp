#include "kernel/origins.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "support/scan.h"

namespace wavecnt {
namespace {

uint32_t TakeNumber(std::string_view& text) {
  uint32_t number = 0;
  text = TrimLeft({std::from_chars(text.begin(), text.end(), number).ptr, text.end()});
  return number;
}

}  // namespace

void Origins::AddFile(std::string_view operands) {
  if (operands.empty() || !IsDigit(operands.front())) return;
  const uint32_t number = TakeNumber(operands);
  std::filesystem::path path = TakeString(operands);
  if (operands.starts_with('"')) path /= TakeString(operands);
  files_[number] = path.lexically_normal();
}

void Origins::AddLocation(std::string_view operands, uint64_t address) {
  marks_.push_back({address, TakeNumber(operands), TakeNumber(operands), TakeNumber(operands)});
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
    return Origin{file->second, mark->line, mark->column};
  }
  return std::nullopt;
}

}  // namespace wavecnt
