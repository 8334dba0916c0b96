#include "verifier/fix/corrections.h"

#include <fmt/format.h>

#include "support/scan.h"

namespace wavecnt::inline verifier {
namespace {

int64_t BytesBetween(const Program& program, uint32_t from, uint32_t to) {
  const uint64_t end = to < program.instructions.size() &&
                               SameSection(program.instructions[to].address, program.instructions[from].address)
                           ? program.instructions[to].address
                           : program.instructions[to - 1].NextAddress();
  return static_cast<int64_t>(end - program.instructions[from].NextAddress());
}

// One past the last instruction of its section. A branch with no target leads there.
uint32_t EndOfSection(const Program& program, uint32_t at) {
  while (program.Following(at) != kNowhere) ++at;
  return at + 1;
}

// The statement with its operand replaced, if that is a plain number.
std::optional<std::string> WithLastNumber(std::string_view statement, int64_t value) {
  const size_t begin = statement.find_last_of(" \t,") + 1;
  const std::string_view before = TrimRight(statement.substr(0, begin));
  if (!ParseInteger(statement.substr(begin)) || (!before.ends_with(',') && before != LeadingName(before)))
    return std::nullopt;
  return fmt::format("{}{}", statement.substr(0, begin), value);
}

// "f@rel32@lo+4" becomes "f@rel32@lo+8". The symbol must be in the last operand.
std::optional<std::string> WithLargerAddend(std::string_view statement, int64_t change) {
  const size_t specifier = statement.rfind('@');
  if (specifier == std::string_view::npos || statement.find(',', specifier) != std::string_view::npos)
    return std::nullopt;
  const size_t plus = statement.find('+', specifier);
  const std::optional<int64_t> addend =
      plus == std::string_view::npos ? std::nullopt : ParseInteger(Trim(statement.substr(plus + 1)));
  return fmt::format("{}{:+}", addend ? statement.substr(0, plus) : statement, addend.value_or(0) + change);
}

}  // namespace

std::map<uint32_t, std::string> CorrectDistances(const Program& input, const PcAddresses& addresses, Stage before,
                                                 Stage after) {
  std::map<uint32_t, std::string> statements;
  const Sources& sources = *after.program.sources;
  const auto rewrite = [&](uint32_t at, int64_t number, const auto& with) {
    const Instruction& instruction = after.program.instructions[at];
    if (instruction.is_data || instruction.location.file != 0) return;
    if (std::optional<std::string> text = with(sources.Extent(instruction.location).code, number))
      statements[at] = *std::move(text);
  };
  for (uint32_t at = 0; at < input.instructions.size(); ++at) {
    const Instruction& branch = input.instructions[at];
    const uint32_t now = after.from_input.moved[at];
    if (!branch.op->HasBranchOffset() || branch.has_symbol || branch.transfer == Transfer::kUnknown || now == kNowhere)
      continue;
    const uint32_t landing =
        branch.target == kNowhere ? EndOfSection(after.program, now) : after.from_input.landing[branch.target];
    const int64_t words = BytesBetween(after.program, now, landing) / 4;
    if (words != static_cast<int16_t>(after.program.op(now).immediate) && words == static_cast<int16_t>(words))
      rewrite(now, words, WithLastNumber);
  }
  for (const auto& [literal, get_pc] : addresses.get_pc_of_literal) {
    const auto distance = [&, from = get_pc, to = literal](Stage stage) {
      return BytesBetween(stage.program, stage.from_input.moved[from], stage.from_input.moved[to]);
    };
    if (input.instructions[literal].is_fill || input.instructions[get_pc].is_fill ||
        distance(after) == distance(before))
      continue;
    rewrite(after.from_input.moved[literal], distance(after) - distance(before), WithLargerAddend);
  }
  return statements;
}

}  // namespace wavecnt::inline verifier
