#include "verifier/validity/counter_results.h"

#include <algorithm>

#include "kernel/metadata.h"

namespace wavecnt::inline verifier {
namespace {

bool MayHaveOtherWaves(const Program& program, const Function& function) {
  const KernelMetadata* metadata = MetadataOf(program, function);
  return metadata == nullptr || metadata->workgroup_size == 0 || metadata->workgroup_size > program.target.wave_size;
}

// A lane that is chosen at run time is taken to be the last active one, as Mesa has it.
LowerHalfUse UseBy(const Operation& op) {
  if (op.Is(Special::kReadFirstLane)) return LowerHalfUse::kForWholeWave;
  if (!op.Is(Special::kReadLane)) return LowerHalfUse::kInEachLane;
  return op.constants[1] && (*op.constants[1] & 32) == 0 ? LowerHalfUse::kForWholeWave : LowerHalfUse::kNone;
}

}  // namespace

LowerHalfUse UseOfLowerHalf(const Program& program, const Function& function, const Block& block, uint32_t at) {
  const Operation& counter = program.op(at);
  if (!counter.Has(Trait::kCountsInLds) || program.target.Halves() == 1) return LowerHalfUse::kNone;
  if (!counter.Has(Trait::kGds) && !MayHaveOtherWaves(program, function)) return LowerHalfUse::kNone;
  const RegisterRange result = counter.Find(Role::kDestination);
  LowerHalfUse worst = LowerHalfUse::kNone;
  std::vector<bool> is_seen(function.blocks.size());
  for (std::vector<std::pair<const Block*, uint32_t>> work = {{&block, at + 1}}; !work.empty();) {
    auto [current, next] = work.back();
    work.pop_back();
    for (; next < current->end; ++next) {
      const Operation& op = program.op(next);
      if (op.Reads(result)) worst = std::max(worst, UseBy(op));
      if (op.Writes(result)) break;
    }
    if (next < current->end) continue;
    for (const Edge edge : current->successors) {
      if (!is_seen[edge.block]) work.emplace_back(&function.blocks[edge.block], function.blocks[edge.block].begin);
      is_seen[edge.block] = true;
    }
  }
  return worst;
}

}  // namespace wavecnt::inline verifier
