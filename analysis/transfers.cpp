#include "analysis/transfers.h"

#include <algorithm>
#include <set>

#include "analysis/jump_targets.h"
#include "analysis/scalar_values.h"

namespace wavecnt {
namespace {

void SetTarget(Program& program, Instruction& instruction, uint64_t address) {
  instruction.target =
      program.InstructionAt(address, static_cast<uint32_t>(&instruction - program.instructions.data()));
  if (instruction.target != kNowhere) program.instructions[instruction.target].is_target = true;
}

bool TargetIsFunction(const Program& program, const Instruction& instruction) {
  const Label* label = instruction.target == kNowhere ? nullptr : program.LabelOf(instruction.target);
  return label != nullptr && label->is_function;
}

Transfer KindOfCall(const Program& program, const Instruction& call) {
  if (call.op->Find(Role::kDestination) == kReturnAddress || TargetIsFunction(program, call)) return Transfer::kCall;
  return call.target == kNowhere ? Transfer::kUnknown : Transfer::kSubroutineCall;
}

// A label or a count of words may lead just past the last instruction, where a fragment ends.
bool LeavesSection(const Program& program, const Instruction& branch, uint64_t address) {
  const auto after = std::ranges::lower_bound(program.instructions, address, {}, &Instruction::address);
  if (after == program.instructions.begin() || branch.target != kNowhere) return false;
  const uint64_t end = std::prev(after)->NextAddress();
  return address == end || (branch.has_symbol && address > end);
}

void ResolveDirect(Program& program, Instruction& instruction) {
  const Operation& op = *instruction.op;
  const uint64_t address =
      instruction.has_symbol ? static_cast<uint64_t>(op.constants[0].value_or(0)) : instruction.OffsetTarget();
  SetTarget(program, instruction, address);
  if (op.flow == Flow::kCall) {
    instruction.transfer = KindOfCall(program, instruction);
  } else if (instruction.target != kNowhere || LeavesSection(program, instruction, address)) {
    instruction.transfer = op.flow == Flow::kBranch ? Transfer::kBranch : Transfer::kConditional;
  } else {
    instruction.transfer = Transfer::kUnknown;
  }
}

struct Computed {
  std::optional<uint64_t> address;
  bool can_run = true;  // A long branch may have an arm for each direction, of which its own constants rule one out.

  bool operator==(const Computed&) const = default;
};

// This follows the address only through the straight code before the jump, where no other path can have changed it.
// The walk ends at the jump before, so all jumps together take linear time.
Computed ComputedAddress(const Program& program, uint32_t jump) {
  uint32_t first = jump;
  while (first > 0 && !program.instructions[first].is_target &&
         (program.op(first - 1).flow == Flow::kNext || program.op(first - 1).flow == Flow::kConditionalBranch)) {
    --first;
  }
  ScalarValues values;
  for (uint32_t at = first; at < jump; ++at) {
    if (values.Decide(program.op(at)) == true) return {std::nullopt, false};
    values.Execute(program.op(at), program.instructions[at].NextAddress());
  }
  const std::optional<uint64_t> source = values.Source(program.op(jump), 0);
  if (!source || program.op(jump).flow != Flow::kRelativeJump) return {source};
  return {program.instructions[jump].NextAddress() + *source};
}

Transfer KindOfJump(const Program& program, const Instruction& jump) {
  if (jump.op->flow == Flow::kIndirectCall) return KindOfCall(program, jump);
  if (jump.target != kNowhere) return TargetIsFunction(program, jump) ? Transfer::kTailCall : Transfer::kBranch;
  return jump.op->Find(Role::kSource0) == kReturnAddress ? Transfer::kReturn : Transfer::kUnknown;
}

void ResolveComputed(Program& program, uint32_t index, const Computed& computed) {
  Instruction& instruction = program.instructions[index];
  instruction.target = kNowhere;
  if (computed.address) SetTarget(program, instruction, *computed.address);
  instruction.transfer = KindOfJump(program, instruction);
  if (!computed.can_run && instruction.op->flow == Flow::kIndirectJump && instruction.transfer != Transfer::kReturn)
    instruction.transfer = Transfer::kEnd;
}

void ResolveDistant(Program& program) {
  for (const auto& [index, addresses] : FindJumpAddresses(program)) {
    Instruction& jump = program.instructions[index];
    // Shared code that resumes at a stored address goes back to where it came from. An edge to each such place would
    // join paths that never meet.
    if (addresses.size() > 1 && !jump.op->IsCall()) continue;
    std::vector<uint32_t> targets;
    std::set<Transfer> kinds;
    for (const uint64_t address : addresses) {
      SetTarget(program, jump, address);
      targets.push_back(jump.target);
      kinds.insert(KindOfJump(program, jump));
    }
    jump.target = kinds.size() == 1 ? targets.front() : kNowhere;
    jump.transfer = KindOfJump(program, jump);
    if (kinds.size() == 1 && targets.size() > 1) program.jump_tables[index] = std::move(targets);
  }
}

// A return is worth a second look only if some s_getpc makes an address in its registers.
bool HasOpenJumps(const Program& program, const std::vector<uint32_t>& jumps) {
  const bool makes_return_address =
      std::ranges::any_of(jumps,
                          [&](uint32_t jump) { return program.instructions[jump].transfer == Transfer::kReturn; }) &&
      std::ranges::any_of(program.operations, [](const Operation& op) {
        return op.action.function == ScalarFunction::kGetPc && op.Writes(kReturnAddress);
      });
  return std::ranges::any_of(jumps, [&](uint32_t jump) {
    const Instruction& instruction = program.instructions[jump];
    return instruction.HasOpenTarget() && (instruction.transfer != Transfer::kReturn || makes_return_address);
  });
}

// A jump that has been resolved may lead into the straight code from which another was, so this repeats until none
// does.
void ResolveAllComputed(Program& program, const std::vector<uint32_t>& jumps) {
  constexpr int kMostRounds = 8;
  std::vector<Computed> before;
  for (int round = 0; round <= kMostRounds; ++round) {
    std::vector<Computed> now(jumps.size());
    for (size_t index = 0; index < jumps.size() && round < kMostRounds; ++index)
      now[index] = ComputedAddress(program, jumps[index]);
    if (now == before) return;
    program.jump_tables.clear();
    for (size_t index = 0; index < jumps.size(); ++index) ResolveComputed(program, jumps[index], now[index]);
    if (HasOpenJumps(program, jumps)) ResolveDistant(program);
    before = std::move(now);
  }
}

}  // namespace

void ResolveTransfers(Program& program) {
  std::vector<uint32_t> computed;
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    Instruction& instruction = program.instructions[index];
    switch (instruction.op->flow) {
      case Flow::kNext:
        break;
      case Flow::kBranch:
      case Flow::kConditionalBranch:
      case Flow::kCall:
        ResolveDirect(program, instruction);
        break;
      case Flow::kIndirectCall:
      case Flow::kIndirectJump:
      case Flow::kRelativeJump:
        computed.push_back(index);
        break;
      case Flow::kEnd:
        instruction.transfer = Transfer::kEnd;
        break;
      case Flow::kUnmodelled:
        instruction.transfer = Transfer::kUnknown;
        break;
    }
  }
  ResolveAllComputed(program, computed);
}

}  // namespace wavecnt
