#include "kernel/text/plain_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <vector>

#include "kernel/binary/object_loader.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kLateZero = ".Lwavecnt.zero";  // It is set at the end of the text.

// An expression may have commas of its own, as max(a, b) has.
std::string_view TakeOperand(std::string_view& operands) {
  size_t length = 0;
  for (int depth = 0; length < operands.size() && (depth > 0 || operands[length] != ',');) {
    depth += operands[length] == '(' ? 1 : operands[length] == ')' ? -1 : 0;
    length += std::max<size_t>(1, CharacterLength(operands.substr(length)));
  }
  const std::string_view first = operands.substr(0, length);
  operands.remove_prefix(std::min(operands.size(), length + 1));
  return Trim(first);
}

}  // namespace

void PlainTextWriter::Add(std::string_view statement) { statement_.append(statement).push_back('\n'); }

// LLVM 22 refuses some VOPD pairs that gfx12 allows, so they are given as bytes.
void PlainTextWriter::AddInstruction(std::string_view statement) {
  const bool may_be_refused = dual_shares_vgprs_ && Lowercase(LeadingName(statement)).starts_with("v_dual_");
  const std::string bytes = may_be_refused ? assembler_.Encode(statement) : "";
  if (bytes.empty()) return Add(statement);
  const std::vector<uint8_t> numbers(bytes.begin(), bytes.end());
  Add(fmt::format(".byte {}", fmt::join(numbers, ",")));
}

void PlainTextWriter::AddDirective(std::string_view directive, std::string_view statement) {
  if (NameMatches(directive, ".fill .zero .space .skip")) return AddFill(directive, statement);
  Add(statement);
}

void PlainTextWriter::AddFill(std::string_view directive, std::string_view statement) {
  std::string_view operands = statement.substr(directive.size());
  const std::string_view count = TakeOperand(operands);
  const Resolved resolved = assembler_.Resolve(assembler_.Defer(count), 0);
  const bool is_known = resolved.value && !resolved.names_label;
  if (is_known) {
    std::string_view rest = operands;
    const bool has_size = directive == ".fill" && !operands.empty();
    const int64_t size = has_size ? assembler_.Evaluate(TakeOperand(rest)) : 1;
    CountData(
        static_cast<uint64_t>(std::clamp<int64_t>(*resolved.value, 0, UINT32_MAX) * std::clamp<int64_t>(size, 0, 8)));
  }
  if (is_known || directive != ".fill") return Add(statement);
  // LLVM expands a .fill as soon as it can work out the count, however large. Adding a symbol that is defined later
  // puts that off until the object is written, where its size is limited.
  Add(fmt::format(".fill ({}) + {}{}{}", count, kLateZero, operands.empty() ? "" : ",", operands));
}

void PlainTextWriter::AddBinaryFile(const std::string& path, std::string_view rest) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw StatementError(fmt::format("cannot read '{}': {}", path, error.message()));
  CountData(size);
  std::string escaped;
  for (const char c : path) escaped += fmt::format("\\{:03o}", static_cast<uint8_t>(c));
  Add(fmt::format(".incbin \"{}\"{}", escaped, rest));
}

void PlainTextWriter::CountData(uint64_t size) {
  data_bytes_ += size;
  if (data_bytes_ > kMostImageBytes) throw StatementError(kImageIsTooLarge);
}

void PlainTextWriter::EndStatement(SourceLocation location, std::optional<uint64_t> address) {
  if (statement_.empty()) return;
  fmt::format_to(std::back_inserter(text_), "; {} {} {}\n", location.file, location.line, location.expansion);
  if (address) fmt::format_to(std::back_inserter(text_), "{}{}:\n", kMarkerPrefix, *address);
  text_ += statement_;
  statement_.clear();
}

std::string PlainTextWriter::Finish() && { return std::move(text_.append(kLateZero).append(" = 0\n")); }

SourceLocation LocateInPlainText(std::string_view plain_text, const AssemblyError& error) {
  // An error with no place may end with a symbol, as "Undefined temporary symbol .L1" does.
  const std::string_view symbol = std::string_view(error.message).substr(error.message.rfind(' ') + 1);
  const auto is_symbol = [&](std::string_view name) { return name == symbol; };
  std::string_view place;
  for (int number = 1; !plain_text.empty(); ++number) {
    const std::string_view line = TakeUntil(plain_text, '\n');
    if (line.starts_with("; ")) place = line.substr(2);
    if (error.line == 0 ? !AnyName(line, is_symbol) : number != error.line) continue;
    const auto take = [&] { return static_cast<uint32_t>(ParseInteger(TakeUntil(place, ' ')).value_or(0)); };
    return {.file = take(), .line = take(), .expansion = take()};
  }
  return {};
}

}  // namespace wavecnt::inline kernel
