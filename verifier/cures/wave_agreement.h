// The branches at which the waves of a workgroup may go different ways: those that test something which comes from a
// thread's id or a wave's number. It needs no launch, and takes for granted that one address gives all waves one value.
//
//   v_cmp_gt_u32 vcc, s3, v0          v0 differs between waves, and so does vcc
//   s_and_saveexec_b64 s[4:5], vcc    ... and now EXEC
//   s_cbranch_execz .Lend             so the waves may part here
#pragma once

#include <vector>

#include "verifier/cures/point_graph.h"

namespace wavecnt::inline verifier {

struct PointState {
  bool is_masked = false;      // EXEC may differ between waves.
  bool is_lds_busy = false;    // An LDS instruction may be in flight.
  bool has_signalled = false;  // It may lie between the signal of a barrier and its wait.
};

struct WaveAgreement {
  std::vector<uint32_t> joins;  // For each block, as PostDominators gives them.
  std::vector<bool> may_part;   // At the end of each block.
  std::vector<PointState> points;
};

WaveAgreement FindWaveAgreement(const PointGraph& graph);

// Those that a path from the end of `fork` can enter before `join`, in order.
std::vector<uint32_t> BlocksBeforeJoin(const std::vector<Block>& blocks, uint32_t fork, uint32_t join);

inline bool BranchesOnExec(const Operation& op) {
  return op.condition == Condition::kExecZero || op.condition == Condition::kExecSet;
}

}  // namespace wavecnt::inline verifier
