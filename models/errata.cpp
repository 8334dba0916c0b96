#include "models/errata.h"

#include <algorithm>
#include <array>

#include "models/hazard_patterns.h"

namespace wavecnt::inline models {
namespace {

using namespace pattern;  // NOLINT(google-build-using-namespace): the table is written in its words.
using enum Family;

constexpr Rule kRule = Rule::kErratum;
constexpr Evidence kSure = Evidence::kEstablished;

// DPP is also used for its masks of rows and banks alone.
bool LeavesLanesInPlace(const Recipe& recipe) {
  constexpr uint32_t kSameQuad = 0xe4;
  constexpr uint32_t kSameEight = 076543210;
  return (recipe.crossing == Crossing::kDpp && recipe.control == kSameQuad) ||
         (recipe.crossing == Crossing::kDpp8 && recipe.control == kSameEight);
}

constexpr auto kErrata = std::to_array<Erratum>({
    {{"shift-by-last-vgpr",
      kRule,
      {kGfx90a},
      "a 64-bit shift takes its amount from the last VGPR that the wave has",
      kLlvm,
      kSure,
      {},
      "put the amount in another register"},
     Is<Special::kWideShift>,
     [](const ErratumSite& site) { return site.op.Find(Role::kSource0) == Registers(kVgpr0 + site.last_vgpr); }},
    {{"packed-float-op-sel",
      kRule,
      {kGfx950},
      "op_sel gives the low half of v_pk_add_f32, v_pk_mul_f32 or v_pk_fma_f32 the high half of a later source",
      kLlvm,
      kSure,
      {},
      "swap the first two sources, or use two 32-bit instructions"},
     Has<Trait::kCrossedHalves>,
     [](const ErratumSite& /*site*/) { return true; }},
    {{"reversed-dpp",
      kRule,
      FamiliesFrom(kGfx8),
      "DPP permutes the second source, not the first, of an integer v_subrev or v_subbrev, and before gfx11 of a "
      "reversed shift",
      "LLVM pull request 216835, before which llc emits them; Mesa ACO",
      kSure,
      {},
      "permute with v_mov_b32_dpp, and use the instruction without DPP"},
     Has<Trait::kReversedDpp>,
     [](const ErratumSite& site) { return !LeavesLanesInPlace(*site.op.recipe); }},
    {{"branch-offset-3f",
      kRule,
      {kGfx101},
      "a branch spans exactly 0x3f words",
      "LLVM's assembler; Mesa ACO",
      kSure,
      {},
      "branch to a label, which the assembler pads"},
     [](const Operation& op) { return op.flow == Flow::kBranch || op.flow == Flow::kConditionalBranch; },
     [](const ErratumSite& site) { return site.has_literal_offset && site.op.immediate == 0x3f; }},
    {{"instruction-prefetch",
      kRule,
      {kGfx101},
      "s_inst_prefetch can hang the wave",
      "LLVM GCNFeatures; Mesa ACO",
      kSure,
      {},
      "remove it"},
     Is<Special::kInstructionPrefetch>,
     [](const ErratumSite& /*site*/) { return true; }},
    {{"dual-double-last-vgpr",
      kRule,
      FamiliesFrom(kGfx125),
      "beside a 64-bit float operation, the second half of a VOPD reads the last VGPR that the wave has",
      "LLVM pull request 224741",
      kSure,
      {},
      "write the halves as two instructions"},
     [](const Operation& op) { return op.traits.HasAll({Trait::kDual, Trait::kDouble}); },
     [](const ErratumSite& site) {
       return std::ranges::any_of(site.op.operands, [&](const Operand& operand) {
         return !operand.written && operand.registers == Registers(kVgpr0 + site.last_vgpr);
       });
     }},
    {{"append-lower-half",
      kRule,
      Families::Range(kGfx101, kGfx12),
      "in wave64, the result of ds_append or ds_consume is taken from the lower half, which another wave can outdate",
      "Mesa ACO",
      kSure,
      {},
      "take it from the last active lane with v_readlane_b32"},
     Has<Trait::kCountsInLds>,
     [](const ErratumSite& site) { return site.lower_half == LowerHalfUse::kForWholeWave; },
     {Trait::kCountsInLds}},
    {{"append-in-each-lane",
      kRule,
      Families::Range(kGfx101, kGfx12),
      "in wave64, each lane uses its own result of ds_append or ds_consume, though the lower half's can be outdated",
      "Mesa ACO avoids it; LLVM takes the result to be uniform, and emits this",
      Evidence::kDisputed,
      {},
      "take it from the last active lane with v_readlane_b32"},
     Has<Trait::kCountsInLds>,
     [](const ErratumSite& site) { return site.lower_half == LowerHalfUse::kInEachLane; },
     {Trait::kCountsInLds}},
});

}  // namespace

std::span<const Erratum> AllErrata() { return kErrata; }

int VgprBlock(const Target& target) { return target.Has(Capability::kVgprMsb) ? 16 : 8; }

}  // namespace wavecnt::inline models
