#include "driver/trials/lds_phases.h"

#include <utility>

#include "analysis/dataflow.h"
#include "analysis/loops.h"
#include "analysis/post_dominators.h"
#include "verifier/races/subject.h"

namespace wavecnt::inline driver {
namespace {

// A problem for Solve.
class LdsPhases {
 public:
  // What a wave may have done since its last barrier.
  enum class Deed : uint8_t { kRead, kWrite, kLeftInFlight, kSignalled };
  using State = EnumSet<Deed>;

  LdsPhases(const Program& program, const Function& code)
      : program_(program), blocks_(code.blocks), is_run_once_(blocks_.size()) {
    const LoopNest loops(blocks_);
    const std::vector<uint32_t> next = PostDominators(blocks_);
    for (uint32_t block = 0; block != kNowhere; block = next[block])
      is_run_once_[block] = loops.enclosing[block] == kNowhere && loops.last_latch[block] == kNowhere;
  }

  bool holds() const { return holds_; }

  static State Entry() { return {}; }
  static bool Join(State& into, State from) { return std::exchange(into, into | from) != into; }

  void Transfer(const Block& block, State& state) {
    for (uint32_t at = block.begin; at < block.end && holds_; ++at) {
      const Operation& op = program_.op(at);
      if (op.waits[Counter::kDs] == 0) state.Remove(Deed::kLeftInFlight);
      if (IsBarrier(op)) {
        holds_ = is_run_once_[static_cast<size_t>(&block - blocks_.data())] && Synchronise(op, state);
      } else if (op.IsLds()) {
        holds_ = Access(op, state);
      } else {
        holds_ = !op.traits.HasAny({Trait::kTouchesLds, Trait::kGenericFlat, Trait::kReadsLdsDirect}) && !IsDirect(op);
      }
    }
  }

 private:
  static bool Synchronise(const Operation& op, State& state) {
    const bool is_of_workgroup = op.Is(Special::kBarrier) || static_cast<int16_t>(op.immediate) == -1;
    const bool is_drained = !state.Has(Deed::kLeftInFlight);
    state = op.Is(Special::kBarrierSignal) ? State{Deed::kSignalled} : State();
    return is_of_workgroup && is_drained;
  }

  static bool Access(const Operation& op, State& state) {
    if (!op.Has(Trait::kTouchesLds) || op.Has(Trait::kAtomic)) return false;
    state |= {op.Has(Trait::kStore) ? Deed::kWrite : Deed::kRead, Deed::kLeftInFlight};
    return !state.Has(Deed::kSignalled) && !(state.Has(Deed::kRead) && state.Has(Deed::kWrite));
  }

  const Program& program_;
  const std::vector<Block>& blocks_;
  std::vector<bool> is_run_once_;  // By every wave.
  bool holds_ = true;
};

}  // namespace

bool UsesLdsInPhases(const Program& program, const Function& code) {
  LdsPhases phases(program, code);
  Solve(code.blocks, phases);
  return phases.holds() && code.gaps.empty();
}

}  // namespace wavecnt::inline driver
