#include "analysis/jump_targets.h"

#include <algorithm>

#include "analysis/values.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kLongestWalk = 32;

bool JumpsThroughRegister(const Operation& op) {
  return op.flow == Flow::kIndirectJump || op.flow == Flow::kIndirectCall || op.flow == Flow::kRelativeJump;
}

void WalkFrom(Program& program, uint32_t first, std::map<uint32_t, NearJump>& jumps) {
  StraightValues values(program);
  const Terms& terms = values.evaluator.terms();
  uint32_t at = first;
  for (int length = 0; at != kNowhere && length < kLongestWalk;) {
    Instruction& instruction = program.instructions[at];
    const Operation& op = *instruction.op;
    if (JumpsThroughRegister(op)) {
      const std::optional<TermPair> source = values.evaluator.Source(at, 0, values.registers);
      const std::optional<uint32_t> low = source ? terms.NumberOf((*source)[0]) : std::nullopt;
      const std::optional<uint32_t> high = source ? terms.NumberOf((*source)[1]) : std::nullopt;
      if (low && high) jumps.try_emplace(at, NearJump{first, AddressOfJump(instruction, *low, *high)});
      return;
    }
    if (op.flow != Flow::kNext && op.flow != Flow::kConditionalBranch) return;
    const bool is_taken = op.flow == Flow::kConditionalBranch && values.evaluator.IsTaken(op, values.registers) == true;
    values.Execute(at);
    if (const RegisterRange result = op.Find(Role::kDestination);
        op.IsSalu() && !result.empty() && result.first < kFollowedRegisters) {
      const Placement placement = terms.PlacementOf(values.registers[result.first]);
      instruction.makes_address = instruction.makes_address || (placement.number && placement.get_pc != kNowhere);
    }
    // What a repair inserts is not counted, or the repair would change the answer.
    length += op.IsPadding() ? 0 : 1;
    at = is_taken ? instruction.target : program.Following(at);
  }
}

}  // namespace

std::map<uint32_t, NearJump> FindNearJumps(Program& program) {
  std::map<uint32_t, NearJump> jumps;
  const auto starts_walk = [](const Operation* op) {
    return op->action.function == ScalarFunction::kGetPc || op->flow == Flow::kRelativeJump;
  };
  if (std::ranges::none_of(program.forms, starts_walk)) return jumps;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    if (starts_walk(program.instructions[at].op)) WalkFrom(program, at, jumps);
  }
  return jumps;
}

void AddJumpAddresses(const Program& program, const std::vector<Block>& blocks, bool trust_unknown_calls,
                      std::map<uint32_t, JumpAddresses>& jumps) {
  std::optional<Values> values;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const uint32_t at = blocks[block].end - 1;
    const auto jump = jumps.find(at);
    if (jump == jumps.end() || program.instructions[at].transfer == Transfer::kSubroutineReturn) continue;
    JumpAddresses& found = jump->second;
    if (!Values::CanFollow(blocks)) {
      found.can_run = found.is_open = true;
      continue;
    }
    if (!values) {
      Evaluator evaluator(program);
      if (trust_unknown_calls) evaluator.TrustUnknownCalls();
      values.emplace(program, blocks, std::move(evaluator));
    }
    if (!values->CanRun(block)) continue;
    found.can_run = true;
    const std::optional<TermPair> source = values->evaluator().Source(at, 0, values->AtEndOf(block));
    const std::vector<uint32_t> lows = source ? values->Numbers((*source)[0]) : std::vector<uint32_t>();
    const std::vector<uint32_t> highs = source ? values->Numbers((*source)[1]) : std::vector<uint32_t>();
    found.is_open = found.is_open || lows.empty() || highs.size() != 1;
    if (found.is_open) continue;
    for (const uint32_t low : lows) found.addresses.insert(AddressOfJump(program.instructions[at], low, highs.front()));
  }
}

}  // namespace wavecnt::inline analysis
