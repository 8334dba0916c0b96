#include "sim/paths/quiet_steps.h"

namespace wavecnt::inline sim {

QuietSteps::QuietSteps(const Program& program, const Function& function, const Loops& loops, Runner& runner) {
  const auto [first, end] = function.Extent();
  first_ = first;
  follows_.resize(end - first);
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin + 1; at < block.end; ++at) {
      const Instruction& instruction = program.instructions[at];
      const bool is_plain = instruction.op->flow == Flow::kNext && !instruction.op->IsMemory() &&
                            instruction.annotation == 0 && !runner.Runs(at);
      const uint32_t loop = loops.Innermost(at);
      const bool keeps_lap = loop == loops.Innermost(at - 1) && (loop == kNowhere || loops[loop].header != at);
      const bool comes_straight =
          program.instructions[at - 1].transfer == Transfer::kNext && program.FallThrough(at - 1) == at;
      follows_[at - 1 - first_] = is_plain && keeps_lap && comes_straight ? 1 : 0;
    }
  }
}

}  // namespace wavecnt::inline sim
