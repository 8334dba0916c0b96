#include "verifier/perf/shadows.h"

#include <algorithm>
#include <utility>

#include "analysis/dataflow.h"

namespace wavecnt::inline verifier {
namespace {

// In instructions other than padding.
constexpr int kMatrixShadow = 20;
constexpr int kOtherShadow = 6;

// No rule says all that must follow these: s_icache_inv, for one, wants 16 nops.
bool ChangesWaveState(const Operation& op) {
  using enum Special;
  constexpr EnumSet<Special> kOfControl = {kNone, kHalt, kTrap, kMessage, kTraceData, kDenormMode};
  return op.Is(kSetRegister) || op.Is(kSetVskip) ||
         (op.unit == Unit::kControl && op.flow == Flow::kNext && kOfControl.Has(op.special));
}

int ShadowOf(const Operation& op) {
  if (ChangesWaveState(op)) return kOtherShadow;
  if (op.IsMatrix() || op.Has(Trait::kDot)) return kMatrixShadow;
  return op.traits.HasAny({Trait::kTranscendental, Trait::kPermuteLanes, Trait::kDpp, Trait::kTableLookup})
             ? kOtherShadow
             : 0;
}

struct Shadows {
  using State = int;  // What is left of the longest.

  static State Entry() { return 0; }
  static bool Join(State& into, State from) { return std::exchange(into, std::max(into, from)) < from; }

  void Transfer(const Block& block, State& left) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      if (!op.IsPadding()) left = std::max(left - 1, ShadowOf(op));
      if (left > 0 && (op.Is(Special::kNop) || op.Is(Special::kVectorNop))) nops.insert(at);
    }
  }

  const Program& program;
  std::set<uint32_t> nops = {};
};

}  // namespace

bool CastsShadow(const Operation& op) { return ShadowOf(op) > 0; }

std::set<uint32_t> NopsInShadows(const Program& program, const Function& function) {
  Shadows shadows = {program};
  Solve(function.blocks, shadows);
  return std::move(shadows.nops);
}

}  // namespace wavecnt::inline verifier
