// Pairs up the code that waves run after a scalar branch has parted them. The hardware counts barriers and does not
// look at their addresses, so a barrier in one way needs a partner in each of the others.
//
//        s_cbranch_scc0 .Lodd          even waves go on, and odd ones jump
//        ds_read_b32 ...               .Lodd: ds_read_b32 ...        these are twins, in two legs of one stage
//        s_barrier                            s_barrier              ... which ends here
//
// All the ways are walked side by side. A stage ends at a barrier, or at a branch that all waves take alike.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "verifier/cures/wave_agreement.h"

namespace wavecnt::inline verifier {

// What the ways of a branch hold, before they join.
struct BranchArms {
  std::vector<uint32_t> blocks = {};
  bool has_barrier = false;
  bool has_access = false;
};

BranchArms ArmsOf(const PointGraph& graph, uint32_t fork, uint32_t join);
bool AccessesLds(const Operation& op);

using Leg = std::vector<CodePoint>;  // What some of the waves pass in one stage.
using CopyStage = std::vector<Leg>;

struct PairedWays {
  std::vector<CopyStage> stages = {};
  std::set<uint32_t> skipped = {};       // Blocks that some waves of a leg may not enter.
  std::vector<CodePoint> unpaired = {};  // From here on, the waves may have passed different numbers of barriers.
};

// `is_lds_ahead` says for each block whether an access or a barrier can follow its start.
PairedWays PairWays(const PointGraph& graph, const WaveAgreement& agreement, const std::vector<bool>& is_lds_ahead,
                    uint32_t fork);

class CodeCopies {
 public:
  explicit CodeCopies(const PointGraph& graph) : graph_(graph), stages_by_block_(graph.blocks().size()) {}

  void Add(CopyStage stage);

  // Of the point before an access or a barrier: those that stand for it in the other copies.
  std::vector<CodePoint> TwinsOf(CodePoint point) const;
  // For a barrier at `point`: a point that `is_place` allows in each leg beside it that has none of `chosen`. Where the
  // legs are copies, the same accesses lie before it.
  std::vector<CodePoint> PartnersOf(CodePoint point, const std::set<CodePoint>& chosen,
                                    const std::function<bool(CodePoint)>& is_place) const;
  // Whether the legs of each stage have as many of these as one another.
  bool AreBalanced(const std::set<CodePoint>& chosen) const;

 private:
  // Calls `visit(own leg, the point's position in it, other leg)` for each leg that runs beside one with the point.
  template <typename Visit>
  void ForEachLegBeside(CodePoint point, const Visit& visit) const;

  const PointGraph& graph_;
  std::vector<CopyStage> stages_;
  std::vector<std::set<size_t>> stages_by_block_;
};

}  // namespace wavecnt::inline verifier
