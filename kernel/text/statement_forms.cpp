#include "kernel/text/statement_forms.h"

#include <algorithm>

#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr size_t kMostRegisters = 12;

// Negative unless it is decimal, with no leading zero.
int TakeNumber(std::string_view& text) {
  size_t length = 0;
  int number = 0;
  for (; length < std::min<size_t>(text.size(), 3) && IsDigit(text[length]); ++length)
    number = 10 * number + (text[length] - '0');
  const bool is_plain = length == 1 || (length > 1 && text.front() != '0');
  text.remove_prefix(length);
  return is_plain ? number : -1;
}

bool Take(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  if (found) text.remove_prefix(1);
  return found;
}

bool IsNumbered(RegisterRange registers) { return registers.IsVector() || registers.first < kSgprCount; }

}  // namespace

// `text` opens with v, s or a, and then a digit or a bracket.
bool StatementForms::TakeRegisters(std::string_view& text, bool is_dual) {
  const char file = text.front();
  text.remove_prefix(1);
  const bool is_range = Take(text, '[');
  const int first = TakeNumber(text);
  const int last = is_range && Take(text, ':') ? TakeNumber(text) : first;
  const bool ends = is_range ? Take(text, ']') : text.empty() || text.front() == '.' || !IsNameCharacter(text.front());
  if (!ends || first < 0 || last < first || last >= (file == 's' ? kSgprsEverywhere : 256) ||
      registers_.size() == kMostRegisters) {
    return false;
  }
  const RegisterRange named = Registers(first + (file == 'v' ? kVgpr0 : file == 'a' ? kAgpr0 : 0), last - first + 1);
  const int alignment = is_dual && file == 'v' ? 4 : named.count == 1 ? 1 : named.count == 2 || file != 's' ? 2 : 4;
  key_ += '\0';
  key_ += file;
  key_ += static_cast<char>(named.count - 1);
  key_ += static_cast<char>(first % alignment | (first < 128 ? 0 : 4) | (is_range ? 8 : 0));
  for (const RegisterRange earlier : registers_)
    key_ += earlier.first == named.first ? '=' : earlier.Overlaps(named) ? '~' : '!';
  registers_.push_back(named);
  return true;
}

bool StatementForms::Describe(std::string_view statement) {
  registers_.clear();
  key_.clear();
  // These have a rule on the alignment of single registers, or choose their encoding by a list of them.
  if (statement.starts_with("ds_gws") || statement.starts_with("image_")) return false;
  const bool is_dual = statement.starts_with("v_dual");
  while (!statement.empty()) {
    const char c = statement.front();
    if ((c == 'v' || c == 's' || c == 'a') && statement.size() > 1 && (IsDigit(statement[1]) || statement[1] == '[')) {
      if (!TakeRegisters(statement, is_dual)) return false;
    } else if (c == '[' && !key_.ends_with(':')) {
      return false;
    } else {
      const size_t length = std::max<size_t>(1, LeadingName(statement).size());
      key_.append(statement.substr(0, length));
      statement.remove_prefix(length);
    }
  }
  return !registers_.empty();
}

std::optional<Operation> StatementForms::Find(std::string_view statement) {
  if (!Describe(statement)) key_.clear();
  const auto found = key_.empty() ? forms_.end() : forms_.find(key_);
  if (found == forms_.end()) return std::nullopt;
  Operation op = *found->second.model;
  for (size_t index = 0; index < op.operands.size(); ++index) {
    const int8_t named = found->second.register_of[index];
    if (named >= 0) op.operands[index].registers.first = registers_[static_cast<size_t>(named)].first;
  }
  return op;
}

void StatementForms::Remember(const Operation& op) {
  if (key_.empty()) return;
  Form form = {&op, {}};
  for (const Operand& operand : op.operands) {
    const auto* named = std::ranges::find(registers_, operand.registers.first, &RegisterRange::first);
    if (named == registers_.end() && IsNumbered(operand.registers)) return;
    form.register_of.push_back(static_cast<int8_t>(named == registers_.end() ? -1 : named - registers_.begin()));
  }
  forms_.emplace(key_, std::move(form));
}

}  // namespace wavecnt::inline kernel
