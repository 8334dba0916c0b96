#include "kernel/mc/opcode_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "kernel/mc/machine.h"
#include "kernel/mc/private_layout.h"
#include "kernel/mc/recipes.h"
#include "kernel/mc/scalar_table.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

using enum Trait;

struct Row {
  NamePatterns names;
  Special special = Special::kNone;
  Traits traits = {};
};

// Every row that matches applies.
constexpr auto kValuRows = std::to_array<Row>({
    {"V_NOP", Special::kVectorNop},
    {"V_MOV_B32", Special::kVectorMove},
    {"V_READLANE_*", Special::kReadLane},
    {"V_READFIRSTLANE_*", Special::kReadFirstLane},
    {"V_WRITELANE_*", Special::kWriteLane},
    {"V_DIV_FMAS_*", Special::kDivFmas},
    {"V_FMA_F64 V_FMAC_F64", Special::kDoubleFma},
    {"V_ACCVGPR_READ_*", Special::kAccRead},
    {"V_ACCVGPR_WRITE_*", Special::kAccWrite},
    {"*_F64*", {}, {kDouble}},
    {"V_LSH*64 V_ASHR*64 V_CMP*_I64 V_CMP*_U64", {}, {kWideInteger}},
    {"V_MUL_LO_I32 V_MUL_LO_U32 V_MUL_HI_I32 V_MUL_HI_U32 V_MUL_U64 V_MAD_*64_* V_QSAD_* V_MQSAD_*",
     {},
     {kQuarterRate}},
    {"V_MFMA_* V_SMFMAC_*", {}, {kMfma}},
    {"V_WMMA_*X* V_SWMMAC_*", {}, {kWmma}},
    {"V_SMFMAC_* V_SWMMAC_*", {}, {kSparse}},
    {"V_WMMA_SCALE*", {}, {kScaled}},
    {"V_PERMLANE*", {}, {kPermuteLanes}},
    {"V_ADDC_* V_SUBB* *_CO_CI_*", {}, {kCarryIn}},
    {"V_CMP*", {}, {kCompare}},
    {"V_INTERP_*", {}, {kInterpolate}},
    {"V_MOVREL* V_SWAPREL_*", {}, {kRelative}},
    {"V_MOVRELSD_2_* V_SWAPREL_*", {}, {kTwoIndices}},
    {"V_MAD_MIXHI_* V_FMA_MIXHI_* V_CVT_SCALEF32_SR_PK_FP4_*", {}, {kPartialWrite}},
    {"V_MAD_MIXLO_* V_FMA_MIXLO_*", {}, {kLowWrite}},
    {"V_PERM_PK16_*", {}, {kTableLookup}},
    {"V_DUAL_*", {}, {kDual}},
    {"V_PK_ADD_F32 V_PK_MUL_F32 V_PK_FMA_F32", {}, {kPackedFloat}},
    {"V_LSHLREV_B64 V_LSHRREV_B64 V_ASHRREV_I64", Special::kWideShift},
});

constexpr auto kMemoryRows = std::to_array<Row>({
    {"GLOBAL_WB GLOBAL_WBINV BUFFER_WBL2", {}, {kWriteback}},
    {"GLOBAL_INV GLOBAL_WBINV BUFFER_INV* BUFFER_WBINVL1* BUFFER_GL0_INV BUFFER_GL1_INV", {}, {kInvalidate}},
    {"BUFFER_GL0_INV", {}, {kNamesL0}},
    {"BUFFER_INVL2", {}, {kNamesL2}},
    {"*_CMPSWAP* DS_CMPST*", {}, {kComparesAndSwaps}},
    {"*_STORE_*_D16_HI* DS_WRITE_*_D16_HI*", {}, {kStoresUpperHalf}},
    {"*LOAD_*LDS*", {}, {kLoadsToLds}},
    {"BUFFER_STORE_LDS_*", {}, {kStoresFromLds}},
    {"S_PREFETCH_* S_BUFFER_PREFETCH_*", Special::kScalarPrefetch},
    {"S_*LOAD_I8* S_*LOAD_U8* S_*LOAD_I16* S_*LOAD_U16*", {}, {kNarrowLoad}},
    {"*LOAD_I8* *LOAD_I16* *LOAD_SBYTE* *LOAD_SSHORT*", {}, {kSignExtends}},
    {"TENSOR_*", {}, {kTensor}},
    {"*_IDXEN* *_BOTHEN*", {}, {kIndexedBuffer}},
    {"IMAGE_SAMPLE_V* IMAGE_SAMPLE_L_V* IMAGE_SAMPLE_LZ_V*", {}, {kPointSample}},
    {"DS_GWS_* DS_ORDERED_COUNT DS_*_GS_REG_RTN", {}, {kGds}},
    {"DS_READ2* DS_WRITE2* DS_WRXCHG2*", {}, {kTwoOffsets}},
    {"DS_*_ADDTID_*", {}, {kAddsThreadId}},
    {"*_ADDTID* DS_READ_*_TR_* *_LOAD_TR*", {}, {kLoadsByLane}},
    {"DS_APPEND DS_CONSUME", {}, {kCountsInLds}},
    {"DS_*_SRC2_* DS_BVH_*", {}, {kIndirectLds}},
    {"DS_GWS_*", Special::kWaveSync},
    {"S_DCACHE_WB*", Special::kScalarWriteback},
    {"S_DCACHE_INV*", Special::kScalarInvalidate},
    {"BUFFER_GL1_INV S_GL1_INV", Special::kArrayInvalidate},
    {"DS_NOP", Special::kLdsNop},
    {"DS_ATOMIC_ASYNC_BARRIER_*", Special::kAsyncBarrierArrive},
    {"S_MEMTIME S_MEMREALTIME", Special::kTimer},
});

constexpr NamePatterns kUncounted =
    "*PREFETCH* BUFFER_WBINVL1* BUFFER_INVL2 BUFFER_GL0_INV BUFFER_GL1_INV TENSOR_SAVE* TENSOR_STOP*";

Unit UnitOf(const llvm::MCInstrDesc& desc) {
  const auto has = [&](Format format) { return HasFormat(desc, format); };
  if (has(Format::kMubuf) || has(Format::kMtbuf) || has(Format::kMimg) || has(Format::kVimage) ||
      has(Format::kVsample) || has(Format::kFlat) || has(Format::kTensor)) {
    return Unit::kVectorMemory;
  }
  if (has(Format::kLdsDirect)) return Unit::kParamLoad;
  if (has(Format::kDs)) return Unit::kLds;
  if (has(Format::kSmem)) return Unit::kScalarMemory;
  if (has(Format::kExport)) return Unit::kExport;
  if (has(Format::kValu)) return Unit::kVectorAlu;
  if (has(Format::kSopp)) return Unit::kControl;
  return has(Format::kSalu) ? Unit::kScalarAlu : Unit::kUnknown;
}

void ApplyRows(std::span<const Row> rows, OpcodeInfo& facts) {
  for (const Row& row : rows) {
    if (!NameMatches(facts.name, row.names)) continue;
    if (row.special != Special::kNone) facts.base.special = row.special;
    facts.base.traits |= row.traits;
  }
}

// From a name such as V_MFMA_F32_16X16X4F16.
MatrixShape ShapeOf(std::string_view name, bool sparse) {
  MatrixShape shape{.sparse = sparse};
  const size_t first_x = name.find('X');
  std::from_chars(&name[name.rfind('_', first_x) + 1], name.end(), shape.m);
  const char* after = std::from_chars(&name[name.find('X', first_x + 1) + 1], name.end(), shape.k).ptr;
  constexpr auto kInputs = std::to_array<ForNames<MatrixInput>>({
      {"*F64", MatrixInput::kF64},
      {"*XF32", MatrixInput::kXf32},
      {"*F32", MatrixInput::kF32},
      {"*FP8* *BF8* *F8F6F4", MatrixInput::kFloat8},
      {"*I8 *IU8", MatrixInput::kInt8},
      {"*IU4", MatrixInput::kInt4},
      {"*F4", MatrixInput::kFloat4},
  });
  const auto* found = std::ranges::find_if(
      kInputs, [&](const auto& input) { return NameMatches(std::string_view(after, name.end()), input.names); });
  if (found != kInputs.end()) shape.input = found->value;
  return shape;
}

int FlopsOf(std::string_view name) {
  constexpr auto kCounts = std::to_array<ForNames<int>>({
      {"*DOT8*", 16},
      {"*DOT4*", 8},
      {"*DOT2* *PK_FMA*", 4},
      {"*FMA* *MAC_F* *MAD_F* *MADAK_* *MADMK_* *MAD_MIX* *PK_ADD_F* *PK_MUL_F*", 2},
      {"*ADD_F* *SUB_F* *SUBREV_F* *MUL_F*", 1},
  });
  const auto* found = std::ranges::find_if(kCounts, [&](const auto& row) { return NameMatches(name, row.names); });
  return found == kCounts.end() ? 0 : found->value;
}

// The manuals say that DPP always permutes the first source. Measurements say otherwise (LLVM pull request 216835).
bool PermutesSecondSource(std::string_view name, const Target& target) {
  if (NameMatches(name, "V_LSHLREV_* V_LSHRREV_* V_ASHRREV_*")) return target.Has(Capability::kReversedShiftDpp);
  return NameMatches(name, "V_SUBREV_* V_SUBBREV_*") && !NameMatches(name, "*_F16 *_F32");
}

void DescribeValu(const llvm::MCInstrDesc& desc, const Target& target, OpcodeInfo& facts) {
  Operation& op = facts.base;
  ApplyRows(kValuRows, facts);
  op.traits.AddIf(HasFormat(desc, Format::kTrans), kTranscendental);
  op.traits.AddIf(HasFormat(desc, Format::kDpp), kDpp);
  op.traits.AddIf(op.Has(kDpp) && PermutesSecondSource(facts.name, target), kReversedDpp);
  op.traits.AddIf(HasFormat(desc, Format::kDot), kDot);
  if (op.IsMatrix()) {
    facts.shape = ShapeOf(facts.name, op.Has(kSparse));
    op.traits.AddIf(RunsOnXdl(target.family(), facts.shape), kXdl);
  }
  facts.has_lane_mask = op.Has(kCarryIn) || NameMatches(facts.name, "*CNDMASK* V_DUAL_*");
  facts.reads_destination = NameMatches(facts.name, "V_PK_FMAC_F16");
}

void DescribeMemory(const llvm::MCInstrDesc& desc, const Target& target, OpcodeInfo& facts) {
  Operation& op = facts.base;
  const auto has = [&](Format format) { return HasFormat(desc, format); };
  ApplyRows(kMemoryRows, facts);
  if (!target.Has(Quirk::kPointSample)) op.traits.Remove(kPointSample);
  const bool tensor = op.Has(kTensor);
  op.traits.AddIf(has(Format::kMubuf) || has(Format::kMtbuf), kBuffer);
  op.traits.AddIf(!tensor && (has(Format::kMimg) || has(Format::kVimage) || has(Format::kVsample)), kImage);
  op.traits.AddIf(has(Format::kFlat), kFlatFormat);
  op.traits.AddIf(has(Format::kFlat) && !has(Format::kGlobalSegment) && !has(Format::kScratchSegment), kGenericFlat);
  op.traits.AddIf(has(Format::kScratchSegment), kScratch);
  op.traits.AddIf(has(Format::kFloatAtomic), kFloatAtomic);
  facts.uncounted = NameMatches(facts.name, kUncounted);

  if (op.IsLds()) {
    if (NameMatches(facts.name, "DS_*PERMUTE_* DS_SWIZZLE_* DS_NOP DS_GWS_*")) return;
    // No barrier or wait is meant to order an asynchronous arrival: other waves poll the word that it changes.
    op.traits.AddIf(!op.Is(Special::kAsyncBarrierArrive), kTouchesLds);
    const bool loads = NameMatches(facts.name, "DS_READ* DS_LOAD_*");
    op.traits.Add(loads ? kLoad : NameMatches(facts.name, "DS_WRITE* DS_STORE_*") ? kStore : kAtomic);
  } else if (NameMatches(facts.name, "*_ATOMIC_*")) {
    op.traits.Add(kAtomic);
  } else if (NameMatches(facts.name, "*_STORE_*")) {
    op.traits.Add(kStore);
  } else if (NameMatches(facts.name, "*_LOAD_* IMAGE_SAMPLE* IMAGE_GATHER* IMAGE_GET_* IMAGE_BVH*")) {
    op.traits.Add(kLoad);
  }
  if (NameMatches(facts.name, "*_D16_HI*")) {
    facts.memory_half = Half::kHigh;
  } else if (NameMatches(facts.name, "*BYTE_D16* *SHORT_D16* DS_*_D16 *FORMAT_D16_X *FORMAT_D16_X_*")) {
    facts.memory_half = Half::kLow;
  }
}

}  // namespace

std::string_view BaseName(std::string_view name) {
  name = name.substr(0, name.find_first_of("abcdefghijklmnopqrstuvwxyz"));
  return name.substr(0, name.find_last_not_of('_') + 1);
}

OpcodeInfo DescribeOpcode(unsigned opcode, const Target& target) {
  const llvm::MCInstrInfo& instructions = *LlvmTables::Get().instructions;
  const llvm::MCInstrDesc& desc = instructions.get(opcode);
  OpcodeInfo facts;
  facts.name = BaseName(instructions.getName(opcode));
  Operation& op = facts.base;
  op.opcode = opcode;
  op.unit = UnitOf(desc);
  if (facts.name == "V_ILLEGAL") {
    op.unit = Unit::kControl;
    op.flow = Flow::kEnd;
  } else if (op.IsValu()) {
    DescribeValu(desc, target, facts);
    const std::string_view whole = instructions.getName(opcode);
    const size_t second = op.Has(kDual) ? whole.find("_X_") : std::string_view::npos;
    op.flops = static_cast<uint16_t>(FlopsOf(facts.name) +
                                     (second == std::string_view::npos ? 0 : FlopsOf(whole.substr(second))));
  } else if (op.IsSalu() || op.unit == Unit::kControl) {
    DescribeScalar(facts);
  } else if (op.IsMemory()) {
    DescribeMemory(desc, target, facts);
  }
  facts.formulas = FormulasOf(instructions.getName(opcode));
  facts.relative_source = NameMatches(facts.name, "*_MOVRELS* V_SWAPREL_*");
  facts.relative_destination = NameMatches(facts.name, "*_MOVRELD* *_MOVRELSD* V_SWAPREL_*");
  return facts;
}

}  // namespace wavecnt::inline kernel
