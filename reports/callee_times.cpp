#include "reports/callee_times.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline reports {
namespace {

bool CallsKnownCode(const Instruction& instruction) {
  return (instruction.transfer == Transfer::kCall || instruction.transfer == Transfer::kSubroutineCall) &&
         instruction.target != kNowhere;
}

}  // namespace

CalleeTimes::CalleeTimes(const Program& program)
    : program_(program), has_calls_(std::ranges::any_of(program.instructions, CallsKnownCode)) {}

void CalleeTimes::Follow(uint32_t wave, uint32_t instruction, Cycle cycles) {
  Stack& stack = stacks_[wave];
  const uint32_t last = std::exchange(stack.last, instruction);
  if (last != instruction && last != kNowhere) {
    const Instruction& previous = program_.instructions[last];
    const bool leaves = previous.transfer == Transfer::kReturn || previous.transfer == Transfer::kSubroutineReturn ||
                        (previous.transfer == Transfer::kTailCall && previous.target == kNowhere);
    if (leaves && !stack.calls.empty()) stack.calls.pop_back();
    // A call that is nested too deeply is stepped over.
    if (CallsKnownCode(previous) && instruction != program_.FallThrough(last))
      stack.calls.emplace_back(last, instruction);
  }
  for (const Call& call : stack.calls) inside_[call] += cycles;
}

void CalleeTimes::MoveToCallers(const Loops& loops, absl::FunctionRef<void(uint32_t, Cycle)> add) const {
  for (const auto& [call, cycles] : inside_) {
    const auto [site, entry] = call;
    if (loops.Innermost(site) != kNowhere) add(loops.Innermost(site), cycles);
    // A subroutine's instructions already count as part of the loop of its first caller.
    uint32_t holder = loops.Innermost(entry);
    if (holder != kNowhere && loops[holder].header == entry) holder = loops[holder].parent;
    if (holder != kNowhere) add(holder, -cycles);
  }
}

}  // namespace wavecnt::inline reports
