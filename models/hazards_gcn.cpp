// Wait states from gfx6 to gfx950, apart from the matrix instructions.
#include <array>

#include "models/hazard_patterns.h"

namespace wavecnt::inline models {
namespace {

using namespace pattern;  // NOLINT(google-build-using-namespace): the table is written in its words.
using enum Family;

constexpr Rule kNop = Rule::kMissingNop;
constexpr Families kGcn = Families::Range(kGfx6, kGfx950);
constexpr Families kFromGfx8 = Families::Range(kGfx8, kGfx950);
constexpr Families kCdna3And4 = {kGfx942, kGfx950};
constexpr Families kWithWaveSync = Families::Range(kGfx6, kGfx11);
constexpr std::string_view kLlvmWaits = "LLVM SIInsertWaitcnts";
constexpr int kTrapStatus = 3;

bool SelectsLane(const Operation& op) { return op.Is(Special::kReadLane) || op.Is(Special::kWriteLane); }
bool ReadsOneLane(const Operation& op) { return op.Is(Special::kReadLane) || op.Is(Special::kReadFirstLane); }
bool Ends(const Operation& op) { return op.flow == Flow::kEnd; }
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

// Of a reversed opcode, the manuals say that the first source is permuted, and measurements that the second is.
int BeforeDpp(const HazardPair& pair) {
  return pair.operand.role == Role::kSource0 || pair.consumer.Has(Trait::kReversedDpp) ? 2 : 0;
}

bool WritesHalfOfVcc(const Operation& op) { return op.Writes(Registers(kVcc)) != op.Writes(Registers(kVcc + 1)); }
bool SaluWritingHighVcc(const Operation& op) {
  return op.IsSalu() && WritesHalfOfVcc(op) && op.Writes(Registers(kVcc + 1));
}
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
    {.info = {"interpolation-to-readlane",
              kNop,
              {kGfx6},
              "v_readlane or v_readfirstlane reads what v_interp wrote",
              "Mesa ACO"},
     .producer = {Has<Trait::kInterpolate>, WritesVector},
     .consumer = {ReadsOneLane, ReadsVector}},
    {.info = {"valu-sgpr-to-vmem", kNop, kGcn,
              "a vector memory instruction names an SGPR, VCC or EXEC that a VALU wrote",
              "LLVM GCNHazardRecognizer, from gfx8; Mesa ACO; CDNA3 and CDNA4 ISA"},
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
     .consumer = {Has<Trait::kDpp>,
                  [](const Operand& o) { return o.role == Role::kSource0 || o.role == Role::kSource1; }},
     .distance = 2,
     .distance_for = BeforeDpp},
    {.info = {"valu-exec-to-dpp", kNop, kFromGfx8, "a DPP instruction follows a VALU write of EXEC", kLlvmAndManual},
     .producer = {Valu, WritesExec},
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
     .consumer = {[](const Operation& op) { return op.IsValu() || VmemOrLds(op) || op.unit == Unit::kExport; }},
     .distance = 2},
    {.info = {"setreg-to-rfe", kNop, kFromGfx8, "s_rfe follows an s_setreg of TRAPSTS", kLlvmAndManual},
     .producer = {AccessesHardwareRegister<Special::kSetRegister, kTrapStatus>},
     .consumer = {Is<Special::kReturnFromException>}},
    {.info = {"m0-to-message", kNop, kGcn, "a message, s_ttracedata or GDS reads the M0 that a SALU wrote",
              "LLVM GCNHazardRecognizer, from gfx8; Mesa ACO; CDNA3 and CDNA4 ISA"},
     .producer = {WritesM0},
     .consumer = {[](const Operation& op) {
       return op.Is(Special::kMessage) || op.Is(Special::kTraceData) || op.Has(Trait::kGds);
     }}},
    {.info = {"m0-to-address", kNop, Families::Range(kGfx9, kGfx950),
              "s_movrel, interpolation, addtid, a global or scratch load to LDS, a buffer store from LDS or lds_direct "
              "reads the M0 that a SALU wrote",
              kLlvmAndManual},
     .producer = {WritesM0},
     .consumer = {[](const Operation& op) {
       return (op.IsSalu() && op.Has(Trait::kRelative)) || (op.Has(Trait::kLoadsToLds) && !op.Has(Trait::kBuffer)) ||
              op.traits.HasAny(
                  {Trait::kInterpolate, Trait::kAddsThreadId, Trait::kStoresFromLds, Trait::kReadsLdsDirect});
     }}},
    {.info = {"m0-to-buffer-load", kNop, Families::Range(kGfx9, kGfx950),
              "a buffer load to LDS reads the M0 that a SALU wrote",
              "LLVM GCNHazardRecognizer pads it. Table 11 of the CDNA3 and CDNA4 ISA lists global and scratch loads "
              "and buffer stores, but not buffer loads, and aiter's kernels do not pad it",
              Evidence::kDisputed, "m0-to-address"},
     .producer = {WritesM0},
     .consumer = {[](const Operation& op) { return op.traits.HasAll({Trait::kLoadsToLds, Trait::kBuffer}); }}},
    {.info = {"wide-store-data", kNop, Families::Range(kGfx7, kGfx950),
              "a VALU overwrites the data of a store or atomic of more than 64 bits", kLlvmAndManual},
     .producer = {WideStore, ReadsData},
     .consumer = {Valu, WritesVector},
     .distance = 2,
     .distance_for = AfterWideStore},
    {.info = {"wide-store-data-to-load", kNop, Families::Range(kGfx7, kGfx950),
              "a load overwrites the data of a store or atomic of more than 64 bits",
              "Table 11 of the CDNA3 and CDNA4 ISA asks for it before any write. LLVM and Mesa ACO pad only a VALU's, "
              "and aiter's kernels do not pad a load",
              Evidence::kDisputed},
     .producer = {[](const Operation& op) { return WideStore(op) && op.Find(Role::kOffset).empty(); }, ReadsData},
     .consumer = {VmemOrLds, WritesVector}},
    {.info = {"gds-to-wave-sync", kNop, kWithWaveSync, "ds_gws follows a GDS instruction that may not have finished",
              kLlvmWaits},
     .producer = {Has<Trait::kGds>},
     .consumer = {Is<Special::kWaveSync>},
     .spacing = Spacing::kNothing,
     .wait = WaitForZero<Counter::kDs>},
    {.info = {"after-wave-sync", kNop, kWithWaveSync, "ds_gws is not followed at once by a wait for it",
              "LLVM SIInsertWaitcnts; CDNA3 ISA"},
     .producer = {Is<Special::kWaveSync>},
     .consumer = {NotWait},
     .spacing = Spacing::kNothing,
     .wait = WaitForZero<Counter::kDs>},
    {.info = {"wave-sync-to-end", kNop, kWithWaveSync, "only its wait stands between ds_gws and s_endpgm", kLlvmWaits},
     .producer = {Is<Special::kWaveSync>},
     .consumer = {Ends},
     .distance = 2},
    {.info = {"scalar-store-to-end", kNop, Families::Range(kGfx8, kGfx101),
              "the wave ends with a scalar store that has not been written back from its cache", kLlvmWaits},
     .producer = {[](const Operation& op) { return op.IsSmem() && op.Has(Trait::kStore) && op.scope == Scope::kNone; }},
     .consumer = {Ends},
     .spacing = Spacing::kNothing,
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return op.Is(Special::kScalarWriteback); },
     .instructions = "s_dcache_wb"},
    {.info = {"stale-vccz", kNop, kGcn, "a branch tests vccz, which a write to half of VCC does not update",
              kLlvmWaits},
     .producer = {[](const Operation& op) { return WritesHalfOfVcc(op) && !SaluWritingHighVcc(op); }},
     .consumer = {BranchesOnVcc},
     .spacing = Spacing::kNothing,
     .cleared_by = [](const Operation& op,
                      const OpenHazard& open) { return RefreshesVccz(op, open) || SaluWritingHighVcc(op); },
     .instructions = "s_mov_b64 vcc, vcc"},
    {.info = {"stale-vccz-after-salu", kNop, kGcn, "a branch tests vccz after a SALU has written vcc_hi alone",
              "LLVM SIInsertWaitcnts rewrites VCC after any write to a half. The CDNA3 and CDNA4 ISA ask for nothing, "
              "and GCC's C library branches after moves to vcc_lo and vcc_hi throughout",
              Evidence::kDisputed, "stale-vccz"},
     .producer = {SaluWritingHighVcc},
     .consumer = {BranchesOnVcc},
     .spacing = Spacing::kNothing,
     .cleared_by = RefreshesVccz,
     .instructions = "s_mov_b64 vcc, vcc"},
    {.info = {"smem-corrupts-vccz",
              kNop,
              {kGfx6, kGfx7},
              "a branch tests vccz, which a scalar load may have overwritten",
              kLlvmWaits},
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
              "a VALU touches a VGPR into whose upper bits a result was just moved", kLlvmAndManual},
     .producer = {Has<Trait::kPartialWrite>, WritesVector},
     .consumer = {Valu, AnyVector}},
    {.info = {"low-write-forwarding", kNop, kCdna3And4,
              "a VALU touches a VGPR of which only the lowest byte or word was just written",
              "LLVM GCNHazardRecognizer pads it. Table 11 of the CDNA3 and CDNA4 ISA asks for that only where the "
              "result's bits move, and hipBLASLt's kernels do not pad it",
              Evidence::kDisputed, "partial-write-forwarding"},
     .producer = {Has<Trait::kLowWrite>, WritesVector},
     .consumer = {Valu, AnyVector}},
    {.info = {"valu-sgpr-to-valu", kNop, kCdna3And4,
              "a VALU reads an SGPR, VCC or EXEC that a VALU wrote, other than as a carry or a mask", kLlvmAndManual},
     .producer = {Valu, WritesScalar},
     .consumer =
         {Valu, [](const Operand& o) { return ReadsScalar(o) && o.role != Role::kState && o.role != Role::kLaneMask; }},
     .distance = 2},
    {.info = {"valu-sgpr-to-select-mask", kNop, kCdna3And4,
              "v_cndmask takes its mask from an SGPR or VCC that a VALU wrote",
              "LLVM GCNHazardRecognizer pads it. Table 11 of the CDNA3 and CDNA4 ISA lists a constant and a carry-in, "
              "but not a mask, and the kernels of aiter and hipBLASLt do not pad it",
              Evidence::kDisputed, "valu-sgpr-to-valu"},
     .producer = {Valu, WritesScalar},
     .consumer = {
         [](const Operation& op) { return op.IsValu() && !op.Has(Trait::kCarryIn) && !op.Is(Special::kDivFmas); },
         [](const Operand& o) { return o.role == Role::kLaneMask; }},
     .distance = 2},
    {.info = {"valu-exec-to-lane-access", kNop, kCdna3And4,
              "v_readlane, v_readfirstlane or v_writelane follows a VALU write of EXEC", kLlvmAndManual},
     .producer = {Valu, WritesExec},
     .consumer = {[](const Operation& op) { return SelectsLane(op) || ReadsOneLane(op); }},
     .distance = 4},
    {.info = {"valu-vgpr-to-readlane", kNop, kCdna3And4, "v_readlane or v_readfirstlane reads a VGPR that a VALU wrote",
              kLlvmAndManual},
     .producer = {Valu, WritesVector},
     .consumer = {ReadsOneLane, ReadsVector}},
    {.info =
         {"valu-exec-to-permlane", kNop, {kGfx950}, "v_permlane follows a compare that writes EXEC", kLlvmAndManual},
     .producer = {Has<Trait::kCompare>, WritesExec},
     .consumer = {Has<Trait::kPermuteLanes>},
     .distance = 4},
    {.info = {"valu-vgpr-to-permlane", kNop, {kGfx950}, "v_permlane reads a VGPR that a VALU wrote", kLlvmAndManual},
     .producer = {Valu, WritesVector},
     .consumer = {Has<Trait::kPermuteLanes>, ReadsVector},
     .distance = 2},
});

}  // namespace

std::span<const Hazard> GcnHazards() { return kHazards; }

}  // namespace wavecnt::inline models
