#include "verifier/perf/signals.h"

#include <algorithm>

#include "analysis/dataflow.h"
#include "lanes/cells.h"
#include "models/fences.h"

namespace wavecnt::inline verifier {
namespace {

bool ReadsAnyOf(const Operation& op, const Cells& cells) {
  return std::ranges::any_of(op.operands, [&](const Operand& operand) {
    return !operand.written && !operand.registers.Overlaps(kExecPair) &&
           (operand.indexed || cells.HasAny(operand.registers));
  });
}

// A problem for Solve: where each register's value may come from.
class ValueOrigins {
 public:
  struct State {
    Cells loaded;                    // From memory that another workgroup can write while this one runs.
    Cells own;                       // From that, or from the thread's id.
    bool has_parked_loaded = false;  // LDS or scratch may hold something loaded.
  };

  explicit ValueOrigins(const Program& program) : program_(program) {}

  static State Entry() {
    State state;
    state.own.Add(Registers(kVgpr0));
    return state;
  }

  static bool Join(State& into, const State& from) {
    const bool gains_loaded = into.loaded.Add(from.loaded);
    const bool gains_own = into.own.Add(from.own);
    const bool gains_parked = from.has_parked_loaded && !into.has_parked_loaded;
    into.has_parked_loaded = into.has_parked_loaded || from.has_parked_loaded;
    return gains_loaded || gains_own || gains_parked;
  }

  void Transfer(const Block& block, State& state) const {
    for (uint32_t at = block.begin; at < block.end; ++at) Step(program_.op(at), state);
  }

  static void Step(const Operation& op, State& state) {
    const bool parks = op.IsLds() || op.Has(Trait::kScratch);
    // A plain scalar load is for what does not change: no fence makes it see more.
    const bool loads = op.IsVmem() && IsSharedAccess(op) && op.Has(Trait::kLoad);
    const bool is_loaded = loads || ReadsAnyOf(op, state.loaded) || (parks && state.has_parked_loaded);
    const bool is_own = is_loaded || ReadsAnyOf(op, state.own);
    if (is_loaded && (parks || op.Has(Trait::kLoadsToLds) || op.Has(Trait::kStore))) state.has_parked_loaded = true;
    for (const Operand& operand : op.operands) {
      if (!operand.written) continue;
      is_loaded ? state.loaded.Add(operand.registers) : state.loaded.Remove(operand.registers);
      is_own ? state.own.Add(operand.registers) : state.own.Remove(operand.registers);
    }
  }

 private:
  const Program& program_;
};

bool MayBePlainSignal(const Operation& op, const ValueOrigins::State& state) {
  if (op.flow == Flow::kConditionalBranch)
    return ReadsAnyOf(op, state.loaded) || state.loaded.HasAny(kExecPair) || state.loaded.Has(kScc);
  return IsSharedAccess(op) && op.Has(Trait::kStore) && !state.own.HasAny(op.Find(Role::kData));
}

// Images and the scalar cache have rules of their own, and a timer or a sleep may be there to wait for someone.
bool HasUnusualUse(const Operation& op) {
  const bool maintains_scalar_cache = op.IsSmem() && !op.Has(Trait::kLoad) && !op.Is(Special::kScalarPrefetch);
  return maintains_scalar_cache || op.traits.HasAny({Trait::kImage, Trait::kGds, Trait::kTensor}) ||
         op.Is(Special::kTimer) || op.Is(Special::kSleep) || op.Is(Special::kWaveSync) ||
         (op.Is(Special::kMessage) && !SendsDealloc(op));
}

}  // namespace

bool IsSharedAccess(const Operation& op) {
  return (op.IsVmem() || op.IsSmem()) && !IsFence(op) && !op.Has(Trait::kScratch) &&
         op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic});
}

bool MayPublish(const Operation& op) {
  return IsSharedAccess(op) && (op.Has(Trait::kAtomic) || (op.Has(Trait::kStore) && op.scope != Scope::kNone));
}

bool MayPoll(const Operation& op) {
  if (!IsSharedAccess(op)) return false;
  if (op.Has(Trait::kAtomic)) return !op.events.HasAny({Event::kStore, Event::kFlatStore});
  return op.Has(Trait::kLoad) && op.scope != Scope::kNone;
}

bool MaySignal(const Program& program, const Function& function) {
  const auto is_marked = [](const Operation& op) { return MayPublish(op) || MayPoll(op) || HasUnusualUse(op); };
  if (program.HasOperation(function, is_marked)) return true;
  ValueOrigins problem(program);
  std::vector<ValueOrigins::State> states = Solve(function.blocks, problem);
  for (size_t block = 0; block < states.size(); ++block) {
    for (uint32_t at = function.blocks[block].begin; at < function.blocks[block].end; ++at) {
      if (MayBePlainSignal(program.op(at), states[block])) return true;
      ValueOrigins::Step(program.op(at), states[block]);
    }
  }
  return false;
}

}  // namespace wavecnt::inline verifier
