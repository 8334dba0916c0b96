#include <gtest/gtest.h>

#include <array>
#include <set>

#include "kernel/mc/classifier.h"
#include "kernel/mc/machine.h"
#include "kernel/mc/private_layout.h"
#include "support.h"

namespace wavecnt {
namespace {

const llvm::MCInstrInfo& Instructions() { return *LlvmTables::Get().instructions; }

unsigned OpcodeNamed(std::string_view name) {
  for (unsigned opcode = 0; opcode < Instructions().getNumOpcodes(); ++opcode) {
    if (Instructions().getName(opcode) == llvm::StringRef(name)) return opcode;
  }
  ADD_FAILURE() << "LLVM has no opcode " << name;
  return 0;
}

TEST(OpcodesTest, EveryOpcodeHasAClassOnEveryFamily) {
  std::set<Family> done;
  for (const Gpu& gpu : AllGpus()) {
    if (!done.insert(gpu.family).second) continue;
    Classifier classifier(DefaultTarget(gpu));
    int walked = 0;
    for (unsigned opcode = 0; opcode < Instructions().getNumOpcodes(); ++opcode) {
      const llvm::MCInstrDesc& desc = Instructions().get(opcode);
      if (desc.isPseudo()) continue;
      llvm::MCInst inst;
      inst.setOpcode(opcode);
      for (unsigned index = 0; index < desc.getNumOperands(); ++index) inst.addOperand(llvm::MCOperand::createImm(0));
      const Operation op = classifier.Classify(inst, 4);
      const bool lacks_passes = op.traits.HasAny({Trait::kMfma, Trait::kWmma}) && op.passes == 0;
      const bool lacks_flow = (desc.isBranch() || desc.isCall()) && op.flow == Flow::kNext;
      const bool hides_memory = op.IsValu() && (desc.mayLoad() || desc.mayStore());
      ASSERT_FALSE(op.unit == Unit::kUnknown || lacks_passes || lacks_flow || hides_memory)
          << Instructions().getName(opcode).str() << " on " << gpu.name;
      ++walked;
    }
    EXPECT_GT(walked, 30000);
  }
}

TEST(OpcodesTest, EveryGpuOfLlvmIsKnown) {
  const auto subtarget = MakeSubtarget(DefaultTarget(AllGpus().front()), "");
  size_t count = 0;
  for (const llvm::SubtargetSubTypeKV& gpu : subtarget->getAllProcessorDescriptions()) {
    if (!std::string_view(gpu.Key).starts_with("gfx")) continue;
    EXPECT_EQ(Read(Source(gpu.Key, "s_endpgm")).target.gpu->name, gpu.Key);
    ++count;
  }
  EXPECT_EQ(count, AllGpus().size());
}

TEST(OpcodesTest, FormatBitsAreWhereWeExpect) {
  using enum Format;
  const std::vector<std::pair<std::string_view, EnumSet<Format>>> examples = {
      {"S_MOVK_I32_vi", {kSalu, kSopk}},
      {"S_NOP_vi", {kSalu, kSopp}},
      {"V_DOT2_F32_F16_vi", {kValu, kVop3p, kDot}},
      {"V_RCP_F32_dpp_vi", {kValu, kDpp, kTrans}},
      {"BUFFER_ATOMIC_ADD_F32_OFFEN_gfx11", {kMubuf, kFloatAtomic}},
      {"TBUFFER_LOAD_FORMAT_X_OFFEN_vi", {kMtbuf}},
      {"S_LOAD_DWORD_IMM_vi", {kSmem}},
      {"IMAGE_LOAD_V1_V1_gfx11", {kMimg}},
      {"IMAGE_LOAD_V1_V1_gfx12", {kVimage}},
      {"IMAGE_SAMPLE_V1_V1_gfx12", {kVsample}},
      {"TENSOR_LOAD_TO_LDS_gfx1250", {kTensor}},
      {"EXP_vi", {kExport}},
      {"FLAT_LOAD_DWORD_vi", {kFlat}},
      {"GLOBAL_LOAD_DWORD_vi", {kFlat, kGlobalSegment}},
      {"SCRATCH_LOAD_DWORD_vi", {kFlat, kScratchSegment}},
      {"DS_READ_B32_vi", {kDs}},
      {"LDS_PARAM_LOAD_gfx11", {kLdsDirect}}};
  for (const auto& [name, formats] : examples) {
    for (const Format format : formats) {
      EXPECT_TRUE(HasFormat(Instructions().get(OpcodeNamed(name)), format)) << name << " bit " << Index(format);
      EXPECT_FALSE(HasFormat(Instructions().get(OpcodeNamed(format == kValu ? "S_NOP_vi" : "V_NOP_e32_vi")), format));
    }
  }
}

TEST(OpcodesTest, OperandNamesAreWhereWeExpect) {
  using enum Field;
  const std::vector<std::pair<std::string_view, std::vector<std::pair<unsigned, Field>>>> examples = {
      {"BUFFER_ATOMIC_ADD_OFFEN_RTN_vi",
       {{0, kVdata}, {1, kVdataIn}, {2, kVaddr}, {3, kSrsrc}, {4, kSoffset}, {5, kOffset}, {6, kCachePolicy}}},
      {"GLOBAL_LOAD_ASYNC_TO_LDS_B32_SADDR_gfx1250", {{0, kVdst}, {1, kSaddr}}},
      {"DS_BVH_STACK_RTN_B32_gfx11", {{1, kAddr}, {2, kAddrIn}, {3, kData0}, {4, kData1}}},
      {"DS_READ_U16_D16_gfx10", {{3, kGds}, {4, kVdstIn}}},
      {"DS_DIRECT_LOAD_gfx12", {{1, kWaitVdst}, {2, kWaitVsrc}}},
      {"EXP_vi", {{0, kExportTarget}, {1, kSrc0}, {2, kSrc1}, {3, kSrc2}, {4, kSrc3}}},
      {"V_FMA_F16_gfx9_gfx9", {{1, kSrc0Modifiers}, {3, kSrc1Modifiers}, {5, kSrc2Modifiers}, {9, kOpSel}}},
      {"V_SMFMAC_F32_16X16X32_F16_gfx940", {{3, kSparseIndex}, {4, kCbsz}, {5, kAbid}}},
      {"V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_gfx940_acd", {{5, kBlgp}, {6, kScale0}, {7, kScale1}}},
      {"S_ATOMIC_ADD_IMM_RTN_vi", {{0, kSdst}, {1, kSdata}, {2, kSbase}}},
      {"S_SETREG_IMM32_B32_vi", {{0, kLiteral}, {1, kSimm16}}},
      {"IMAGE_BVH8_INTERSECT_RAY_gfx12",
       {{1, kRayOriginOut}, {2, kRayDirectionOut}, {3, kVaddr0}, {6, kVaddr3}, {7, kVaddr4}, {8, kRsrc}}},
      {"IMAGE_BVH64_INTERSECT_RAY_nsa_gfx10", {{12, kVaddr11}}},
      {"IMAGE_LOAD_V1_V1_gfx11", {{9, kTfe}, {10, kLwe}}},
      {"IMAGE_GATHER4H_V2_V1", {{3, kSsamp}}},
      {"IMAGE_GATHER4H_V2_V1_gfx12", {{3, kSamp}}},
      {"V_MOV_B32_dpp_gfx10", {{1, kOld}, {3, kDppControl}, {4, kRowMask}, {5, kBankMask}, {6, kBoundControl}}},
      {"V_MOV_B32_dpp8_gfx10", {{3, kDpp8}, {4, kFetchInactive}}},
      {"V_ADD_U32_sdwa_gfx9", {{8, kSrc0Sel}, {9, kSrc1Sel}}},
      {"V_MUL_F32_e64_vi", {{5, kClamp}, {6, kOutputModifier}}},
      {"V_BITOP3_B32_gfx9", {{4, kTruthTable}}},
      {"V_CVT_F32_BF8_e64_gfx12", {{2, kByteSelect}}},
      {"V_CVT_SCALE_PK16_BF16_BF6_e64_gfx1250", {{3, kScaleSelect}}},
      {"V_PK_ADD_BF16_gfx1250", {{7, kOpSelHigh}}},
      {"V_DUAL_FMA_F32_e64_X_FMA_F32_e64_e96_gfx1250", {{6, kSrc2XModifiers}, {12, kSrc2YModifiers}}},
      {"DS_READ2_B32_vi", {{2, kOffset0}, {3, kOffset1}}},
      {"V_MOV_B32_sdwa_vi", {{4, kDstSel}, {5, kDstUnused}}},
      {"V_INTERP_P10_F16_F32_inreg_fake16_gfx11", {{9, kWaitExp}}},
      {"V_PERMLANE16_SWAP_B32_e32_gfx9", {{1, kSrc0Out}}},
      {"V_SWAP_B32_vi", {{1, kVdst1}}},
      {"V_SWMMAC_F32_16X16X32_F16_w32_twoaddr_gfx12", {{5, kAccumulator}, {7, kIndexKey16}}},
      {"V_SWMMAC_F32_16X16X32_F16_w64_twoaddr_gfx12", {{7, kIndexKey8}}},
      {"V_SWMMAC_I32_16X16X128_IU8_w32_twoaddr_gfx1250", {{7, kIndexKey32}}},
      {"V_WMMA_SCALE_F32_32X16X128_F4_w32_gfx1250",
       {{7, kScaleHalfA}, {8, kScaleHalfB}, {9, kScaleFormatA}, {10, kScaleFormatB}}},
      {"V_WMMA_F32_16X16X128_F8F6F4_f4_f4_w32_twoaddr_gfx1250", {{5, kMatrixAFormat}, {6, kMatrixBFormat}}},
      {"V_DUAL_FMAC_F32_e32_X_FMAC_F32_e32_gfx11",
       {{0, kVdstX}, {1, kVdstY}, {2, kSrc0X}, {3, kVsrc1X}, {4, kSrc2X}, {5, kSrc0Y}, {6, kVsrc1Y}, {7, kSrc2Y}}},
      {"V_DUAL_CNDMASK_B32_e32_X_FMA_F32_e64_e96_gfx1250", {{6, kVsrc2X}, {12, kVsrc2Y}}},
      {"S_MOV_B32_vi", {{1, kUnnamed}}}};
  for (const auto& [name, fields] : examples) {
    for (const auto& [index, field] : fields)
      EXPECT_EQ(Index(FieldAt(OpcodeNamed(name), index)), Index(field)) << name << " operand " << index;
  }
}

std::string Accesses(std::string_view gpu, std::string_view statement) {
  const Program program = Read(Source(gpu, statement));
  std::array<std::set<std::string>, 2> names;
  for (const Operand& operand : program.instructions.back().op->operands)
    names[operand.written ? 0 : 1].insert(RegisterName(operand.registers));
  std::string text;
  for (const std::string& name : names[0]) text += name + " ";
  text += "<-";
  for (const std::string& name : names[1]) text += " " + name;
  return text;
}

TEST(OpcodesTest, RegistersAreExact) {
  EXPECT_EQ(Accesses("gfx900", "v_addc_co_u32 v0, vcc, v1, v2, vcc"), "v0 vcc <- exec v1 v2 vcc");
  EXPECT_EQ(Accesses("gfx1030", "v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo"), "v0 vcc_lo <- exec_lo v1 v2 vcc_lo");
  EXPECT_EQ(Accesses("gfx1030", "v_add_co_u32 v0, null, s1, v2"), "v0 <- exec_lo s1 v2");
  EXPECT_EQ(Accesses("gfx803", "ds_read_b64 v[0:1], v2"), "v[0:1] <- exec m0 v2");
  EXPECT_EQ(Accesses("gfx900", "ds_read_u16_d16_hi v0, v2"), "v0 <- exec v2");
  EXPECT_EQ(Accesses("gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_0 dst_unused:UNUSED_PRESERVE"), "v0 <- exec v0 v1");
  EXPECT_EQ(Accesses("gfx900", "v_writelane_b32 v0, s1, 2"), "v0 <- s1 v0");
  EXPECT_EQ(Accesses("gfx900", "v_swap_b32 v0, v1"), "v0 v1 <- exec v0 v1");
  EXPECT_EQ(Accesses("gfx900", "s_cmov_b64 ttmp[2:3], s[4:5]"), "ttmp[2:3] <- s[4:5] scc ttmp[2:3]");
  EXPECT_EQ(Accesses("gfx900", "s_and_saveexec_b64 s[0:1], vcc"), "exec s[0:1] scc <- exec vcc");
  EXPECT_EQ(Accesses("gfx90a", "v_mfma_f32_4x4x1f32 a[0:3], v0, a9, a[4:7]"), "a[0:3] <- a9 a[4:7] exec v0");
  EXPECT_EQ(Accesses("gfx1030", "image_atomic_add v1, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D unorm"),
            "<- exec_lo s[0:7] v0 v1");
  EXPECT_EQ(Accesses("gfx1030", "image_atomic_add v1, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D unorm glc"),
            "v1 <- exec_lo s[0:7] v0 v1");
  EXPECT_EQ(Accesses("gfx1250", "s_set_vgpr_msb 0xe4\nv_fma_f32 v1, v2, v3, v4"), "v769 <- exec_lo v2 v259 v516");
  EXPECT_EQ(Accesses("gfx1250", "s_set_vgpr_msb 0x41\nbuffer_store_b32 v1, v2, s[0:3], null offen"),
            "<- exec_lo s[0:3] v257 v258");
  // A disassembled dual fmac names the wrong register as its accumulator.
  EXPECT_EQ(Accesses("gfx1100", ".long 0xc8000501, 0x06060903"), "v6 v7 <- exec_lo v1 v2 v3 v4 v6 v7");
}

}  // namespace
}  // namespace wavecnt
