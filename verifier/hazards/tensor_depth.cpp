// LLVM waits before every tensor operation but the first, to keep their number in flight low. Where it is low on every
// path, that wait would do nothing, and the finding is only a warning.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/dataflow.h"
#include "verifier/hazards/hazard_checks.h"

namespace wavecnt::inline verifier {
namespace {

// The most tensor operations that may be in flight, as a problem for Solve.
struct TensorDepth {
  using State = int;

  State Entry() const { return check.function.callable ? Full() : 0; }
  static bool Join(State& into, State from) { return std::exchange(into, std::max(into, from)) < from; }
  State Full() const { return CounterMaximum(check.program.target.family(), Counter::kTensor); }

  void Transfer(const Block& block, State& depth) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Instruction& instruction = check.program.instructions[at];
      depth = std::min(depth, instruction.op->waits[Counter::kTensor]);
      if (instruction.op->events.Has(Event::kTensor)) {
        before[at] = std::max(before[at], depth);
        depth = std::min(depth + 1, Full());
      }
      const bool is_unseen = instruction.transfer == Transfer::kCall || instruction.transfer == Transfer::kUnknown;
      if (is_unseen || instruction.op->unit == Unit::kUnknown) depth = Full();
    }
  }

  const Check& check;
  std::map<uint32_t, int> before = {};
};

}  // namespace

void RegradeIdleTensorWaits(const Check& check, Findings& findings) {
  const auto limit_of = [](const Finding& finding) {
    const AddWait* cure =
        finding.hazard.empty() || finding.edits.empty() ? nullptr : finding.edits.front().As<AddWait>();
    return cure == nullptr ? Waits::kNone : cure->waits[Counter::kTensor];
  };
  if (std::ranges::all_of(findings, [&](const Finding& finding) { return limit_of(finding) == Waits::kNone; })) return;
  TensorDepth depth = {check};
  Solve(check.function.blocks, depth);
  for (Finding& finding : findings) {
    if (limit_of(finding) == Waits::kNone) continue;
    const int in_flight = depth.before[finding.instruction];
    if (in_flight > limit_of(finding)) continue;
    finding.evidence = Evidence::kConditional;
    finding.producer_note +=
        fmt::format("; with at most {} in flight, the wait that LLVM adds would not hold the wave", in_flight);
  }
}

}  // namespace wavecnt::inline verifier
