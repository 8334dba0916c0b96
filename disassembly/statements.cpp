#include "disassembly/statements.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "kernel/wording.h"
#include "support/little_endian.h"
#include "support/scan.h"

namespace wavecnt::inline disassembly {
namespace {

constexpr size_t kRoom = 24;  // More than the longest instruction takes.

std::string WithOperand(std::string_view text, const SymbolicOperand& operand) {
  const std::string_view mnemonic = TakeUntil(text, ' ');
  std::vector<std::string_view> operands;
  while (!text.empty()) operands.push_back(Trim(TakeUntil(text, ',')));
  const size_t index = operand.index == SymbolicOperand::kLast ? operands.size() - 1 : operand.index;
  if (index >= operands.size()) return "";
  operands[index] = operand.text;
  return fmt::format("{} {}", mnemonic, fmt::join(operands, ", "));
}

bool Gives(const std::string& assembled, std::string_view bytes) {
  return assembled.starts_with(bytes) && assembled.find_first_not_of('\xff', bytes.size()) == std::string::npos;
}

}  // namespace

std::string SpellBytes(std::string_view bytes) {
  const size_t size = bytes.size() % 4 == 0 ? 4 : 1;
  std::string text = size == 4 ? ".long " : ".byte ";
  for (size_t at = 0; at < bytes.size(); at += size)
    text += fmt::format("{}{:#0{}x}", at == 0 ? "" : ", ", FromLittleEndian(bytes.substr(at, size)), 2 + 2 * size);
  return text;
}

std::vector<std::string> SpellInstructions(const Code& code, const std::map<uint32_t, SymbolicOperand>& operands,
                                           const AssemblerSettings& settings) {
  const Program& program = code.program();
  absl::flat_hash_map<std::string_view, size_t, std::hash<std::string_view>, std::equal_to<>> numbers;
  std::vector<std::string_view> encodings;
  for (uint32_t at = 0; at < code.size(); ++at) {
    if (program.op(at).unit != Unit::kUnknown && numbers.try_emplace(code.BytesOf(at), encodings.size()).second)
      encodings.push_back(code.BytesOf(at));
  }
  const std::vector<std::string> texts = SpellEach(settings, encodings);
  const std::vector<std::string> assembled = AssembleEach(settings, texts, kRoom);
  std::vector<std::string> statements;
  statements.reserve(code.size());
  for (uint32_t at = 0; at < code.size(); ++at) {
    const Operation& op = program.op(at);
    const std::string_view bytes = code.BytesOf(at);
    if (op.unit == Unit::kUnknown) {
      statements.push_back(SpellBytes(bytes));
      continue;
    }
    const size_t number = numbers.at(bytes);
    if (const auto operand = operands.find(at); operand != operands.end()) {
      if (statements.emplace_back(WithOperand(texts[number], operand->second)).empty())
        throw StatementError(
            fmt::format("cannot be written as assembly: the address at {} is in no operand", PlaceName(program, at)));
    } else if (Gives(assembled[number], bytes)) {
      statements.push_back(texts[number]);
    } else if (op.unit == Unit::kControl && op.IsPadding()) {
      // Its unused bits are set. As a number, it can still be repaired.
      statements.push_back(fmt::format("{} {:#x}", LeadingName(texts[number]), FromLittleEndian(bytes.substr(0, 2))));
    } else {
      statements.push_back(fmt::format("{} ; {}", SpellBytes(bytes), TextOf(program, at)));
    }
  }
  return statements;
}

}  // namespace wavecnt::inline disassembly
