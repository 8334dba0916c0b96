#include "reports/diff/outline.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "kernel/wording.h"
#include "support/random.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

template <typename... Numbers>
uint64_t HashOf(Numbers... numbers) {
  uint64_t hash = 0;
  ((hash = Mix(hash + static_cast<uint64_t>(numbers) + 1)), ...);
  return hash;
}

Padding PaddingOf(const Operation& op) {
  if (op.Is(Special::kWait)) return op.IsCounterWait() ? Padding::kWait : Padding::kAluWait;
  return op.Is(Special::kDelay) ? Padding::kDelay : op.IsPadding() ? Padding::kNop : Padding::kNone;
}

// The choice of encoding follows from the registers. A macro's parameter may stand for the mnemonic.
uint64_t MnemonicOf(std::string_view text, const Operation& op) {
  std::string_view name = LeadingName(text);
  if (name.empty() || text.substr(name.size()).starts_with('\\')) return HashOf(op.opcode);
  if (name.ends_with("_e32") || name.ends_with("_e64")) name.remove_suffix(4);
  return std::hash<std::string>()(Lowercase(name));
}

// A hash of the instruction's constants and wait counts. Distances are left out, since any added code changes them.
uint64_t NumbersOf(const Instruction& instruction) {
  const Operation& op = *instruction.op;
  if (op.HasBranchOffset() || instruction.has_symbol || instruction.makes_address) return 0;
  uint64_t hash = HashOf(op.Is(Special::kWait) ? 0 : op.immediate, op.constants[0].value_or(INT64_MIN),
                         op.constants[1].value_or(INT64_MIN));
  for (const Counter counter : op.waits.counters()) hash = HashOf(hash, counter, op.waits[counter]);
  return hash;
}

uint64_t RegistersOf(const Operation& op) {
  uint64_t hash = 0;
  for (const Operand& operand : op.operands) hash = HashOf(hash, operand.registers.first, operand.registers.count);
  return hash;
}

}  // namespace

Outline OutlineOf(const Program& program, const Function& function, const Loops& loops,
                  std::span<const uint32_t> others) {
  std::vector<uint32_t> instructions(others.begin(), others.end());
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) instructions.push_back(at);
  }
  std::ranges::sort(instructions);
  instructions.erase(std::ranges::unique(instructions).begin(), instructions.end());
  Outline outline;
  absl::flat_hash_map<int, uint64_t> writers;
  for (const uint32_t at : instructions) {
    const Instruction& instruction = program.instructions[at];
    const Operation& op = *instruction.op;
    if (instruction.is_fill && op.IsPadding()) continue;
    OutlineRow& row =
        outline.emplace_back(OutlineRow{at, PlaceOf(program, at), TextOf(program, at),
                                        instruction.is_target ? JumpName(program, at) : "", PaddingOf(op)});
    if (const uint32_t loop = loops.Innermost(at); loop != kNowhere) {
      row.loop = loops[loop].header;
      row.depth = loops[loop].depth;
    }
    row.target = instruction.target;
    if (instruction.location.expansion != 0) row.substituted = SubstitutedTextOf(program, at);
    row.is_decoded = IsDecoded(program, at);
    row.has_distance = op.HasBranchOffset() || (instruction.makes_address && row.is_decoded);
    row.mnemonic = op.IsPadding() ? HashOf(row.padding, op.Is(Special::kVectorNop)) : MnemonicOf(row.text, op);
    row.flow = row.shape = HashOf(row.mnemonic, NumbersOf(instruction), op.scope);
    row.registers = RegistersOf(op);
    for (const Operand& operand : op.operands) {
      if (!operand.written && operand.role != Role::kState)
        row.flow = HashOf(row.flow, writers[operand.registers.first]);
    }
    for (const Operand& operand : op.operands) {
      for (int reg = operand.registers.first; operand.written && reg < operand.registers.end(); ++reg)
        writers[reg] = row.shape;
    }
  }
  return outline;
}

}  // namespace wavecnt::inline reports
