#include "verifier/races/barrier_pairs.h"

#include <algorithm>

#include "analysis/dataflow.h"
#include "verifier/races/race_findings.h"

namespace wavecnt::inline verifier {
namespace {

std::optional<size_t> BarrierOf(const Operation& op) {
  return op.Reads(Registers(kM0)) ? std::nullopt : BarrierNumbered(static_cast<int16_t>(op.immediate));
}

class PairProblem {
 public:
  struct Side {
    uint32_t signal = kNowhere;  // One that some path has yet to wait for.
    bool may_be_idle = true;
    bool is_open = false;  // A caller or a callee may have signalled.

    bool operator==(const Side&) const = default;
  };
  using State = std::array<Side, kFirstNamedBarrier>;

  explicit PairProblem(const Check& check) : check_(check) {
    for (const Block& block : check.function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        const Operation& op = check.program.op(at);
        const bool is_named =
            op.Is(Special::kBarrierSignal) && BarrierOf(op).value_or(kFirstNamedBarrier) >= kFirstNamedBarrier;
        const bool is_elsewhere = op.IsCall() || check.function.callable;
        signals_named_ = signals_named_ || is_named || is_elsewhere;
        signals_cluster_ =
            signals_cluster_ || is_elsewhere || (op.Is(Special::kBarrierSignal) && BarrierOf(op) == kClusterBarrier);
      }
    }
  }

  State Entry() const {
    const Side side = {.is_open = check_.function.callable};
    return {side, side};
  }

  static bool Join(State& into, const State& from) {
    const State before = into;
    for (size_t barrier = 0; barrier < into.size(); ++barrier) {
      into[barrier] = {std::min(into[barrier].signal, from[barrier].signal),
                       into[barrier].may_be_idle || from[barrier].may_be_idle,
                       into[barrier].is_open || from[barrier].is_open};
    }
    return into != before;
  }

  void Transfer(const Block& block, State& state, Findings* findings = nullptr) const {
    const auto report = [&](uint32_t at, Mismatch mismatch, uint32_t signal) {
      if (findings == nullptr || !check_.Wants(Rule::kBarrierMismatch, at)) return;
      findings->push_back(DescribeMismatch(at, mismatch, signal));
      findings->back().severity = Severity::kWarning;
    };
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Instruction& instruction = check_.program.instructions[at];
      const Operation& op = *instruction.op;
      for (Side& side : state) {
        if (instruction.transfer == Transfer::kCall || op.unit == Unit::kUnknown) side = {.is_open = true};
        if (instruction.transfer == Transfer::kEnd && side.signal != kNowhere)
          report(side.signal, Mismatch::kNoWait, kNowhere);
      }
      const std::optional<size_t> barrier =
          op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait) ? BarrierOf(op) : std::nullopt;
      if (!barrier) continue;
      if (*barrier >= kFirstNamedBarrier) {
        if (!signals_named_) report(at, Mismatch::kNeverCompletes, kNowhere);
      } else if (Side& side = state[*barrier]; op.Is(Special::kBarrierSignal)) {
        if (side.signal != kNowhere) report(at, Mismatch::kSecondSignal, side.signal);
        side = {at, false};
      } else {
        // One wave signals the cluster's barrier, and all wait.
        if (*barrier == kClusterBarrier ? !signals_cluster_ : side.may_be_idle && !side.is_open)
          report(at, Mismatch::kNoSignal, kNowhere);
        side = {};
      }
    }
  }

 private:
  const Check& check_;
  bool signals_named_ = false;
  bool signals_cluster_ = false;
};

}  // namespace

void CheckBarrierPairs(const Check& check, Findings& findings) {
  const PairProblem problem(check);
  std::vector<PairProblem::State> states = Solve(check.function.blocks, problem);
  for (size_t index = 0; index < states.size(); ++index)
    problem.Transfer(check.function.blocks[index], states[index], &findings);
}

}  // namespace wavecnt::inline verifier
