// Wait states from gfx6 to gfx950, apart from the matrix instructions.
#include <array>

#include "models/hazard_patterns.h"

namespace wavecnt {
namespace {

using namespace pattern;  // NOLINT(google-build-using-namespace): the table is written in its words.
using enum Family;

constexpr Rule kNop = Rule::kMissingNop;
constexpr Families kGcn = Families::Range(kGfx6, kGfx950);
constexpr Families kFromGfx8 = Families::Range(kGfx8, kGfx950);
constexpr Families kCdna3And4 = {kGfx942, kGfx950};
constexpr int kTrapStatus = 3;

bool SelectsLane(const Operation& op) { return op.Is(Special::kReadLane) || op.Is(Special::kWriteLane); }
bool ReadsOneLane(const Operation& op) { return op.Is(Special::kReadLane) || op.Is(Special::kReadFirstLane); }
bool WritesM0(const Operation& op) { return op.IsSalu() && op.Writes(Registers(kM0)); }
bool BranchesOnVcc(const Operation& op) { return op.flow == Flow::kConditionalBranch && op.Reads(kVccPair); }

bool SetsVskip(const Operation& op) {
  constexpr int kVskipBit = 28;
  if (!op.Is(Special::kSetRegister)) return false;
  const HardwareRegister written(op);
  if (written.id != HardwareRegister::kMode || !written.Covers(kVskipBit)) return false;
  return written.width == 1 || (op.constants[0].value_or(0) >> (kVskipBit - written.offset) & 1) != 0;
}

bool WideStore(const Operation& op) {
  return op.traits.HasAny({Trait::kBuffer, Trait::kFlatFormat}) && op.Find(Role::kData).count > 2;
}

int AfterWideStore(const HazardPair& pair) {
  return (pair.family >= kGfx942 ? 2 : 1) - (pair.producer.Find(Role::kOffset).empty() ? 0 : 1);
}

int AfterSetRegister(const HazardPair& pair) {
  if (HardwareRegister(pair.producer).id != HardwareRegister(pair.consumer).id) return 0;
  return pair.family <= kGfx7 && pair.consumer.Is(Special::kSetRegister) ? 1 : 2;
}

bool WritesHalfOfVcc(const Operation& op) { return op.Writes(Registers(kVcc)) != op.Writes(Registers(kVcc + 1)); }
bool RefreshesVccz(const Operation& op, const OpenHazard& /*open*/) {
  return op.Writes(kVccPair) && !WritesHalfOfVcc(op);
}

constexpr auto kHazards = std::to_array<Hazard>({
    {.info = {"valu-sgpr-to-smem", kNop, {kGfx6}, "a scalar load reads an SGPR that a VALU wrote", kLlvm},
     .producer = {Valu, WritesScalar},
     .consumer = {Smem, ReadsScalar},
     .distance = 4},
    {.info =
         {"salu-descriptor-to-smem", kNop, {kGfx6}, "a scalar buffer load reads a descriptor that a SALU wrote", kLlvm},
     .producer = {Salu, WritesScalar},
     .consumer = {[](const Operation& op) { return op.IsSmem() && op.Find(Role::kAddress).count == 4; }, ReadsScalar},
     .distance = 4},
    {.info = {"valu-sgpr-to-vmem", kNop, kFromGfx8,
              "a vector memory instruction names an SGPR, VCC or EXEC that a VALU wrote", kLlvmAndManual},
     .producer = {Valu, WritesScalar},
     .consumer = {Vmem, [](const Operand& o) { return ReadsScalar(o) && !(o.implicit && o.registers.first == kExec); }},
     .distance = 5},
    {.info = {"valu-sgpr-to-lane-select", kNop, kGcn,
              "v_readlane or v_writelane selects its lane with an SGPR that a VALU wrote", kLlvmAndManual},
     .producer = {Valu, WritesScalar},
     .consumer = {SelectsLane, [](const Operand& o) { return o.role == Role::kSource1; }},
     .distance = 4},
    {.info = {"valu-vcc-to-div-fmas", kNop, kGcn, "v_div_fmas reads the VCC that a VALU wrote", kLlvmAndManual},
     .producer = {Valu, WritesScalar},
     .consumer = {Is<Special::kDivFmas>, [](const Operand& o) { return o.role == Role::kLaneMask; }},
     .distance = 4},
    {.info = {"valu-to-zero-flag", kNop, kGcn, "a VALU reads vccz or execz as data after a VALU wrote VCC or EXEC",
              "CDNA4 ISA"},
     .producer = {Valu, WritesScalar},
     .consumer = {[](const Operation& op) { return op.IsValu() && op.Has(Trait::kReadsZeroFlag); },
                  [](const Operand& o) { return ReadsScalar(o) && !o.implicit && o.registers.first >= kVcc; }},
     .distance = 5},
    {.info = {"valu-vgpr-to-dpp", kNop, kFromGfx8, "DPP permutes a VGPR that a VALU wrote", kLlvmAndAco},
     .producer = {Valu, WritesVector},
     .consumer = {Has<Trait::kDpp>, [](const Operand& o) { return o.role == Role::kSource0; }},
     .distance = 2},
    {.info = {"valu-exec-to-dpp", kNop, kFromGfx8, "a DPP instruction follows a VALU write of EXEC", kLlvmAndManual},
     .producer = {ValuWritingExec},
     .consumer = {Has<Trait::kDpp>},
     .distance = 5},
    {.info = {"setreg-to-hwreg", kNop, kGcn, "s_getreg or s_setreg follows an s_setreg of the same register",
              kLlvmAndManual},
     .producer = {Is<Special::kSetRegister>},
     .consumer = {[](const Operation& op) { return op.Is(Special::kGetRegister) || op.Is(Special::kSetRegister); }},
     .distance = 2,
     .distance_for = AfterSetRegister},
    {.info = {"setvskip-to-getreg", kNop, kGcn, "s_getreg of MODE follows s_setvskip", "CDNA4 ISA"},
     .producer = {Is<Special::kSetVskip>},
     .consumer = {AccessesHardwareRegister<Special::kGetRegister, HardwareRegister::kMode>},
     .distance = 2},
    {.info = {"setreg-vskip-to-vector", kNop, kGcn, "a vector instruction follows an s_setreg of the vskip bit",
              "CDNA4 ISA"},
     .producer = {SetsVskip},
     .consumer = {[](const Operation& op) { return op.IsValu() || VmemOrLds(op); }},
     .distance = 2},
    {.info = {"setreg-to-rfe", kNop, kFromGfx8, "s_rfe follows an s_setreg of TRAPSTS", kLlvmAndManual},
     .producer = {AccessesHardwareRegister<Special::kSetRegister, kTrapStatus>},
     .consumer = {Is<Special::kReturnFromException>}},
    {.info = {"m0-to-message", kNop, kFromGfx8, "a message, s_ttracedata or GDS reads the M0 that a SALU wrote",
              kLlvmAndManual},
     .producer = {WritesM0},
     .consumer = {[](const Operation& op) {
       return op.Is(Special::kMessage) || op.Is(Special::kTraceData) || op.Has(Trait::kGds);
     }}},
    {.info = {"m0-to-address", kNop, Families::Range(kGfx9, kGfx950),
              "s_movrel, interpolation, addtid, a direct load to LDS or lds_direct reads the M0 that a SALU wrote",
              "LLVM GCNHazardRecognizer; CDNA3 and CDNA4 ISA, which do not list buffer loads"},
     .producer = {WritesM0},
     .consumer = {[](const Operation& op) {
       return (op.IsSalu() && op.Has(Trait::kRelative)) ||
              op.traits.HasAny({Trait::kInterpolate, Trait::kAddsThreadId, Trait::kLoadsToLds, Trait::kReadsLdsDirect});
     }}},
    {.info = {"wide-store-data", kNop, Families::Range(kGfx7, kGfx950),
              "a VALU overwrites the data of a store or atomic of more than 64 bits", kLlvmAndManual},
     .producer = {WideStore, ReadsData},
     .consumer = {Valu, WritesVector},
     .distance = 2,
     .distance_for = AfterWideStore},
    {.info = {"stale-vccz", kNop, kGcn, "a branch tests vccz, which a write to half of VCC does not update",
              "LLVM SIInsertWaitcnts"},
     .producer = {WritesHalfOfVcc},
     .consumer = {BranchesOnVcc},
     .spacing = Spacing::kNothing,
     .cleared_by = RefreshesVccz,
     .instructions = "s_mov_b64 vcc, vcc"},
    {.info = {"smem-corrupts-vccz",
              kNop,
              {kGfx6, kGfx7},
              "a branch tests vccz, which a scalar load may have overwritten",
              "LLVM SIInsertWaitcnts"},
     .producer = {Smem},
     .consumer = {BranchesOnVcc},
     .spacing = Spacing::kNothing,
     .marker = [](const Operation& op) { return op.waits[Counter::kDs] == 0; },
     .cleared_by = [](const Operation& op,
                      const OpenHazard& open) { return open.markers > 0 && RefreshesVccz(op, open); },
     .instructions = "s_waitcnt lgkmcnt(0)\ns_mov_b64 vcc, vcc"},
    {.info = {"trans-forwarding", kNop, kCdna3And4, "another kind of VALU reads a transcendental's result",
              kLlvmAndManual},
     .producer = {Has<Trait::kTranscendental>, WritesVector},
     .consumer = {NonTranscendental, ReadsVector}},
    {.info = {"partial-write-forwarding", kNop, kCdna3And4,
              "a VALU touches a VGPR of which only a part was just written", kLlvmAndManual},
     .producer = {Has<Trait::kPartialWrite>, WritesVector},
     .consumer = {Valu, AnyVector}},
    {.info = {"valu-sgpr-to-valu", kNop, kCdna3And4,
              "a VALU reads an SGPR, VCC or EXEC that a VALU wrote, other than as a carry",
              "LLVM GCNHazardRecognizer; CDNA3 and CDNA4 ISA, which are silent on the mask of v_cndmask"},
     .producer = {Valu, WritesScalar},
     .consumer = {Valu, [](const Operand& o) { return ReadsScalar(o) && o.role != Role::kState; }},
     .distance = 2,
     .distance_for =
         [](const HazardPair& pair) {
           return pair.consumer.Has(Trait::kCarryIn) && pair.operand.role == Role::kLaneMask ? 0 : 2;
         }},
    {.info = {"valu-exec-to-lane-access", kNop, kCdna3And4,
              "v_readlane, v_readfirstlane or v_writelane follows a VALU write of EXEC", kLlvmAndManual},
     .producer = {ValuWritingExec},
     .consumer = {[](const Operation& op) { return SelectsLane(op) || ReadsOneLane(op); }},
     .distance = 4},
    {.info = {"valu-vgpr-to-readlane", kNop, kCdna3And4, "v_readlane or v_readfirstlane reads a VGPR that a VALU wrote",
              kLlvmAndManual},
     .producer = {Valu, WritesVector},
     .consumer = {ReadsOneLane, ReadsVector}},
    {.info =
         {"valu-exec-to-permlane", kNop, {kGfx950}, "v_permlane follows a compare that writes EXEC", kLlvmAndManual},
     .producer = {[](const Operation& op) { return op.Has(Trait::kCompare) && op.Writes(kExecPair); }},
     .consumer = {Has<Trait::kPermuteLanes>},
     .distance = 4},
    {.info = {"valu-vgpr-to-permlane", kNop, {kGfx950}, "v_permlane reads a VGPR that a VALU wrote", kLlvmAndManual},
     .producer = {Valu, WritesVector},
     .consumer = {Has<Trait::kPermuteLanes>, ReadsVector},
     .distance = 2},
});

}  // namespace

std::span<const Hazard> GcnHazards() { return kHazards; }

}  // namespace wavecnt
