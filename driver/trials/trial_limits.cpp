#include "driver/trials/trial_limits.h"

#include <algorithm>

namespace wavecnt::inline driver {

CodeWeight::CodeWeight(const Program& program, const Function& code) {
  constexpr int kFlopsOfInstruction = 4;
  for (const Block& block : code.blocks) {
    instructions += block.end - block.begin;
    for (uint32_t at = block.begin; at < block.end; ++at)
      work += program.op(at).IsMatrix() ? 1 + program.op(at).flops / kFlopsOfInstruction : 1;
  }
}

int64_t InstructionsCharged(const RunRequest& request, const RunOutcome& outcome) {
  const bool is_endless = std::ranges::count(outcome.faults, Rule::kInstructionLimit, &RunFault::rule) > 0;
  return static_cast<int64_t>(std::max(outcome.instructions, is_endless ? request.max_instructions : 0));
}

}  // namespace wavecnt::inline driver
