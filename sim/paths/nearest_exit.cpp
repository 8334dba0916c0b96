#include "sim/paths/nearest_exit.h"

#include <absl/container/flat_hash_set.h>

#include <queue>

namespace wavecnt::inline sim {

// One search from both ways at once, in which each instruction belongs to the way that comes to it first.
std::optional<bool> IsExitNearerIfTaken(const Program& program, const Loops& loops, uint32_t loop, uint32_t branch) {
  std::queue<std::pair<uint32_t, bool>> front(
      {{program.FallThrough(branch), false}, {program.instructions[branch].target, true}});
  absl::flat_hash_set<uint32_t> seen = {branch};
  for (; !front.empty(); front.pop()) {
    const auto [at, is_taken] = front.front();
    if (at == kNowhere || !loops.Contains(loop, at)) return is_taken;
    if (!seen.insert(at).second) continue;
    const Instruction& instruction = program.instructions[at];
    if (instruction.transfer != Transfer::kBranch) front.emplace(program.FallThrough(at), is_taken);
    if (instruction.transfer == Transfer::kBranch || instruction.transfer == Transfer::kConditional)
      front.emplace(instruction.target, is_taken);
  }
  return std::nullopt;
}

}  // namespace wavecnt::inline sim
