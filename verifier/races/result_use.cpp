#include "verifier/races/result_use.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "models/semantics.h"

namespace wavecnt::inline verifier {
namespace {

// Bit n stands for register n of the result.
using Held = uint32_t;
// Beside those: other lanes may be active by now than were for the read.
constexpr Held kExecHasChanged = 1U << 31;

bool Selects(const Operation& op, const Operand& operand) {
  const Ingredient source = {static_cast<uint32_t>(&operand - op.operands.data()), Ingredient::Kind::kOperand};
  return std::ranges::any_of(op.recipe->calculations, [&](const Calculation& how) {
    return FormulaOf(how).flag == FlagUse::kReadsMask && !FormulaOf(how).counts &&
           std::ranges::count(how.sources, source) > 0;
  });
}

// Only these forms are known to. A narrow result may leave the rest of its register, as WMMA's do on gfx11, and which
// opcodes have one is known only where they have a formula.
bool FillsItsRegisters(const Operation& op) {
  const Calculation& how = op.recipe->calculations[0];
  if (op.IsMatrix()) return op.Has(Trait::kMfma);
  if (op.IsMemory()) return (op.IsLds() || op.Has(Trait::kFlatFormat)) && op.Has(Trait::kLoad) && MovesWholeDwords(op);
  return how.formula != 0 && how.result.width == 32 && op.recipe->crossing == Crossing::kNone;
}

class ResultUse {
 public:
  ResultUse(const LaneSlice& slice, RegisterRange result, BlockUsages& blocks, int64_t& work)
      : slice_(slice), result_(result), blocks_(blocks), work_(work) {}

  Usage usage() const { return usage_; }

  // Returns whether it is used.
  bool Scan(uint32_t block, uint32_t from, Held& held) {
    const Block& range = slice_.function().blocks[block];
    work_ += (range.end - from) / 8;
    if (from != range.begin) return ScanAnew(block, from, held);
    const auto [found, is_new] = blocks_.known.try_emplace({block, std::bit_cast<uint32_t>(result_), held});
    BlockUsages::Effect& effect = found->second;
    if (is_new) {
      ResultUse alone(slice_, result_, blocks_, work_);
      effect.left = held;
      effect.usage = alone.ScanAnew(block, from, effect.left) ? Usage::kUsed : alone.usage_;
    }
    held = effect.left;
    usage_ = std::max(usage_, effect.usage);
    return effect.usage == Usage::kUsed;
  }

  // A write under a part of EXEC may leave some of the result.
  bool ScanAnew(uint32_t block, uint32_t from, Held& held) {
    RegisterSketch sketch;
    sketch.Add(result_);
    const Block& range = slice_.function().blocks[block];
    PossibleModes modes = slice_[block].modes;
    for (uint32_t at = range.begin; at < from && slice_.program().specials.Has(Special::kSetVskip); ++at)
      modes.Step(slice_.program().op(at));
    for (uint32_t at = from; at < range.end && held != 0; ++at) {
      const Instruction& instruction = slice_.program().instructions[at];
      const Operation& op = *instruction.op;
      if (op.unit == Unit::kUnknown || instruction.transfer == Transfer::kCall ||
          instruction.transfer == Transfer::kUnknown)
        return true;
      modes.Step(op);
      if (!op.IsMatrix() && op.Writes(kExecPair)) held |= kExecHasChanged;
      if (!op.touched.Meets(sketch)) continue;
      Held overwritten = 0;
      for (const Operand& operand : op.operands) {
        const RegisterRange common = Intersection(ReachOf(operand), result_);
        const Held bits = common.empty() ? 0 : ((1U << common.count) - 1) << (common.first - result_.first);
        const bool reads = !operand.written && (bits & held) != 0;
        if (reads && !Selects(op, operand)) return true;
        if (reads) usage_ = Usage::kSelected;
        const bool is_whole =
            !operand.indexed && operand.half == Half::kBoth && !slice_[block].is_divergent[at - range.begin];
        if (operand.written && is_whole) overwritten |= bits;
      }
      const bool may_leave_some = (held & kExecHasChanged) != 0 || !FillsItsRegisters(op) || modes.skips;
      if (may_leave_some && (held & overwritten) != 0) usage_ = std::max(usage_, Usage::kLikelyNone);
      held &= ~overwritten;
      if (held == kExecHasChanged) held = 0;
    }
    return false;
  }

  // On any way from the end of a block to `last`. `held` becomes what any of them leaves.
  bool Search(uint32_t first, uint32_t last, Held& held) {
    absl::flat_hash_set<std::pair<uint32_t, Held>> seen;
    for (std::vector<std::pair<uint32_t, Held>> work = {{first, std::exchange(held, 0)}}; !work.empty();) {
      const auto [block, before] = work.back();
      work.pop_back();
      for (const Edge edge : slice_.function().blocks[block].successors) {
        if (edge.block == last) held |= before;
        if (before == 0 || edge.block == last || !seen.emplace(edge.block, before).second) continue;
        Held after = before;
        if (Scan(edge.block, slice_.function().blocks[edge.block].begin, after)) return true;
        work.emplace_back(edge.block, after);
      }
    }
    return false;
  }

 private:
  const LaneSlice& slice_;
  RegisterRange result_;
  BlockUsages& blocks_;
  int64_t& work_;
  Usage usage_ = Usage::kNone;
};

}  // namespace

Usage UsageOfResult(const LaneSlice& slice, uint32_t read, std::span<const uint32_t> route, BlockUsages& blocks,
                    int64_t& work) {
  const RegisterRange result = slice.program().op(read).Find(Role::kDestination);
  if (result.empty() || !slice.program().op(read).IsMemory()) return Usage::kUsed;
  ResultUse use(slice, result, blocks, work);
  Held held = (1U << result.count) - 1;
  for (size_t index = 0; index < route.size() && held != 0; ++index) {
    const uint32_t block = route[index];
    if (use.Scan(block, index == 0 ? read + 1 : slice.function().blocks[block].begin, held)) return Usage::kUsed;
    // The run leaps over branches that do not matter to it.
    const bool is_last = index + 1 == route.size();
    if ((is_last || !slice[block].branches) && use.Search(block, is_last ? kNowhere : route[index + 1], held))
      return Usage::kUsed;
  }
  return use.usage();
}

}  // namespace wavecnt::inline verifier
