// Workarounds from gfx10 on, apart from the matrix instructions.
#include <algorithm>
#include <array>

#include "models/hazard_patterns.h"

namespace wavecnt::inline models {
namespace {

using namespace pattern;  // NOLINT(google-build-using-namespace): the table is written in its words.
using enum Counter;
using enum Family;

// On gfx1250 these two hold the base of flat scratch.
constexpr RegisterRange kScratchBaseSgprs = Registers(102, 2);

constexpr Rule kNop = Rule::kMissingNop;
constexpr Rule kWaitAlu = Rule::kMissingWaitAlu;
constexpr Families kGfx10 = {kGfx101, kGfx103};
constexpr Families kGfx11And12 = {kGfx11, kGfx12};

bool Lds(const Operation& op) { return op.IsLds() || op.Has(Trait::kLoadsToLds); }
bool VmemNotToLds(const Operation& op) { return op.IsVmem() && !Lds(op); }
bool Branch(const Operation& op) { return op.flow == Flow::kBranch || op.flow == Flow::kConditionalBranch; }
bool ParamLoad(const Operation& op) { return op.unit == Unit::kParamLoad; }
bool Export(const Operation& op) { return op.unit == Unit::kExport; }
bool LongNsa(const Operation& op) { return op.Has(Trait::kNonSequentialAddress) && op.size >= 16; }
bool RealValu(const Operation& op) { return op.IsValu() && !op.Is(Special::kVectorNop); }
bool ComparesIntoExec(const Operation& op) { return op.Has(Trait::kCompare) && op.Writes(kExecPair); }
bool LowersPriority(const Operation& op) { return op.Is(Special::kSetPriority) && op.immediate == 0; }
bool HasExportPriorityBug(const Target& target) { return target.Has(Quirk::kExportPriority); }

// A wait that drains the producer's own counters shows that it has read its sources.
bool Completes(const Operation& wait, const OpenHazard& open) {
  const Operation& producer = *open.producer;
  if (wait.waits.Covers(Waits::Zero({kLoad, kExp, kDs}))) return true;
  const auto drains = [&](Counter counter) { return wait.waits[counter] == 0; };
  if (producer.IsLds()) return drains(kDs);
  if (producer.events.Has(Event::kFlatLds) && !drains(kDs)) return false;
  if (producer.Find(Role::kDestination).empty()) return drains(kStore);
  if (open.family < kGfx12 || !producer.events.HasAny({Event::kSample, Event::kBvh})) return drains(kLoad);
  return drains(producer.events.Has(Event::kSample) ? kSample : kBvh);
}

bool ClearsLdsBranchVmem(const Operation& op, const OpenHazard& /*open*/) { return VmemOrLds(op); }

bool ReadsStatus(const Operation& op) {
  constexpr std::array kIds = {2, 4};  // STATUS and STATE_PRIV.
  return op.Is(Special::kGetRegister) && std::ranges::count(kIds, HardwareRegister(op).id) > 0;
}

bool ReadsStatusOrFlags(const Operation& op) {
  constexpr std::array kIds = {17, 18};
  return ReadsStatus(op) || (op.Is(Special::kGetRegister) && std::ranges::count(kIds, HardwareRegister(op).id) > 0);
}

bool ReadsScratchBase(const Operation& op) {
  constexpr std::array kIds = {20, 21};
  return op.Has(Trait::kReadsFlatScratchBase) ||
         (op.Is(Special::kGetRegister) && std::ranges::count(kIds, HardwareRegister(op).id) > 0);
}

// A VALU that takes one issue slot, or that runs on the matrix or the vector transcendental pipe.
bool MayFollowTableLookup(const Operation& op) {
  if (!op.IsValu() || op.IsMatrix()) return op.Has(Trait::kXdl);
  if (op.Has(Trait::kTranscendental) && !op.Find(Role::kDestination).IsVector()) return false;
  return !op.traits.HasAny({Trait::kDouble, Trait::kWideInteger, Trait::kQuarterRate, Trait::kTableLookup}) &&
         op.Find(Role::kDestination).count <= 2;
}

constexpr int kValusInFlight = 7;

// The other half reads a VGPR of the same parity through the same port.
int BesideSameParity(const HazardPair& pair) {
  const Operand& own = pair.operand;
  const auto clashes = [&](const Operand& other) {
    return ReadsVector(other) && other.bank == own.bank && other.registers != own.registers &&
           other.registers.first % 2 == own.registers.first % 2;
  };
  return own.bank <= Bank::kSource1 && std::ranges::any_of(pair.consumer.operands, clashes) ? kValusInFlight : 0;
}

Waits WaitForTensors(const OpenHazard& /*open*/) {
  Waits waits;
  waits.Set(kTensor, 10);
  return waits;
}

// Transcendentals finish out of order, so with one about the count means nothing.
Waits WaitForValu(const OpenHazard& open) {
  Waits waits;
  waits.Set(kVaVdst, open.markers > 0 || open.producer->Has(Trait::kTranscendental) ? 0 : open.elapsed);
  return waits;
}

constexpr auto kHazards = std::to_array<Hazard>({
    {.info = {"vmem-to-scalar-write",
              kWaitAlu,
              {kGfx101},
              "a scalar instruction overwrites an SGPR, M0 or EXEC that a memory instruction has yet to read",
              kLlvmAndAco},
     .producer = {VmemOrLds, ReadsScalar},
     .consumer = {[](const Operation& op) { return op.IsSalu() || op.IsSmem(); }, WritesScalar},
     .spacing = Spacing::kNothing,
     .cleared_by = [](const Operation& op, const OpenHazard& open) { return op.IsValu() || Completes(op, open); },
     .wait = WaitForZero<kVmVsrc>},
    {.info = {"smem-to-vector-write",
              kNop,
              {kGfx101},
              "a VALU overwrites an SGPR that a scalar load has yet to read",
              kLlvmAndAco},
     .producer = {Smem, ReadsScalar},
     .consumer = {Valu, WritesScalar},
     .spacing = Spacing::kNothing,
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return op.IsSalu() && NotWait(op); },
     .wait = WaitForZero<kDs>},
    {.info = {"exec-read-to-vector-write",
              kWaitAlu,
              {kGfx101},
              "a VALU overwrites the EXEC that another unit has yet to read",
              kLlvmAndAco},
     .producer = {[](const Operation& op) {
       return !op.IsValu() && (op.Reads(kExecPair) || op.events.Has(Event::kMessage));
     }},
     .consumer = {ValuWritingExec},
     .spacing = Spacing::kNothing,
     .cleared_by =
         [](const Operation& op, const OpenHazard& /*open*/) {
           return op.IsValu() && std::ranges::any_of(op.operands, WritesScalar);
         },
     .wait = WaitForZero<kSaSdst>},
    {.info = {"lds-branch-vmem",
              kNop,
              {kGfx101},
              "a vector memory instruction follows an LDS one with a branch between",
              kLlvmAndAco},
     .producer = {Lds},
     .consumer = {VmemNotToLds},
     .spacing = Spacing::kNothing,
     .marker = Branch,
     .needs_marker = true,
     .cleared_by = ClearsLdsBranchVmem,
     .wait = WaitForZero<kStore>},
    {.info = {"vmem-branch-lds",
              kNop,
              {kGfx101},
              "an LDS instruction follows a vector memory one with a branch between",
              kLlvmAndAco},
     .producer = {VmemNotToLds},
     .consumer = {Lds},
     .spacing = Spacing::kNothing,
     .marker = Branch,
     .needs_marker = true,
     .cleared_by = ClearsLdsBranchVmem,
     .wait = WaitForZero<kStore>},
    {.info = {"nsa-to-buffer",
              kNop,
              {kGfx101},
              "a buffer instruction with offset bit 1 or 2 set follows a long NSA image instruction",
              kLlvmAndAco},
     .producer = {LongNsa},
     .consumer = {[](const Operation& op) { return op.Has(Trait::kBuffer) && (op.immediate & 6) != 0; }}},
    {.info = {"writelane-to-nsa", kNop, {kGfx101}, "an NSA image instruction follows v_writelane", "Mesa ACO"},
     .producer = {Is<Special::kWriteLane>},
     .consumer = {Has<Trait::kNonSequentialAddress>}},
    {.info = {"exec-to-nsa", kNop, kGfx10, "a long NSA image instruction follows a scalar write of EXEC", "Mesa ACO"},
     .producer = {SaluWritingExec},
     .consumer = {LongNsa}},
    {.info = {"nsa-in-clause",
              kNop,
              {kGfx101},
              "an NSA image instruction stands in an s_clause",
              "LLVM SIInsertHardClauses"},
     .producer = {Is<Special::kClause>},
     .consumer = {Has<Trait::kNonSequentialAddress>},
     .distance = 64,
     .distance_for = [](const HazardPair& pair) { return (pair.producer.immediate & 63) + 1; },
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return !op.IsVmem(); },
     .instructions = "s_nop 0"},
    {.info = {"float-atomic-to-denorm-mode", kNop, kGfx10, "s_denorm_mode follows a floating-point atomic", kLlvm},
     .producer = {[](const Operation& op) { return op.IsVmem() && op.Has(Trait::kFloatAtomic); }},
     .consumer = {Is<Special::kDenormMode>},
     .distance = 3,
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return op.IsValu() || op.IsCounterWait(); }},
    {.info = {"cmpx-to-permlane-gfx10",
              kNop,
              {kGfx101},
              "v_permlane follows v_cmpx with no VALU between but v_nop",
              kLlvmAndAco},
     .producer = {ComparesIntoExec},
     .consumer = {Has<Trait::kPermuteLanes>},
     .spacing = Spacing::kNothing,
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return RealValu(op); },
     .instructions = "v_mov_b32 {0}, {0}"},
    {.info = {"cmpx-to-permlane", kNop, FamiliesFrom(kGfx11), "v_permlane follows v_cmpx with no VALU between",
              kLlvmAndAco},
     .producer = {ComparesIntoExec},
     .consumer = {Has<Trait::kPermuteLanes>},
     .spacing = Spacing::kValus},
    {.info = {"trans-use",
              kWaitAlu,
              {kGfx11},
              "on gfx1100 to gfx1103, a VALU reads a recent transcendental's result",
              kLlvmAndAco},
     .applies = [](const Target& target) { return target.Has(Quirk::kTransUse); },
     .producer = {Has<Trait::kTranscendental>, WritesVector},
     .consumer = {Valu, ReadsVector},
     .spacing = Spacing::kValus,
     .distance = 6,
     .halves_apart = true,
     .marker = Has<Trait::kTranscendental>,
     .cleared_by = [](const Operation& op,
                      const OpenHazard& open) { return open.markers > 1 || AwaitsValuResults(op); },
     .wait = WaitForZero<kVaVdst>},
    {.info = {"dual-source-parity",
              kWaitAlu,
              {kGfx11},
              "a VOPD reads a fresh result, and its other half a VGPR of the same parity in the same position",
              "LLVM pull request 220348; Mesa ACO. It has been seen to fail only with some lanes inactive",
              Evidence::kConditional},
     .producer = {Valu, WritesVector},
     .consumer = {Has<Trait::kDual>, ReadsVector},
     .spacing = Spacing::kValus,
     .distance = kValusInFlight,
     .distance_for = BesideSameParity,
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return AwaitsValuResults(op); },
     .wait = WaitForZero<kVaVdst>},
    {.info = {"valu-to-param-load", kWaitAlu, kGfx11And12,
              "a parameter or direct load overwrites a VGPR that a VALU has not finished with", kLlvmAndAco},
     .producer = {Valu, AnyVector},
     .consumer = {ParamLoad, WritesVector},
     .spacing = Spacing::kValus,
     .distance = 15,
     .marker = Has<Trait::kTranscendental>,
     .cleared_by = [](const Operation& op, const OpenHazard& /*open*/) { return AwaitsValuResults(op); },
     .wait = WaitForValu},
    {.info = {"vmem-to-param-load", kWaitAlu, kGfx11And12,
              "a parameter or direct load overwrites a VGPR that a memory instruction has yet to read", kLlvmAndAco},
     .producer = {VmemOrLds, ReadsVector},
     .consumer = {ParamLoad, WritesVector},
     .spacing = Spacing::kNothing,
     .cleared_by = [](const Operation& op,
                      const OpenHazard& open) { return op.IsValu() || Export(op) || Completes(op, open); },
     .wait = WaitForZero<kVmVsrc>},
    {.info = {"dealloc-without-nop", kNop, kGfx11And12, "the message that frees the VGPRs does not follow an s_nop",
              "LLVM SIInsertWaitcnts; Mesa ACO"},
     .producer = {[](const Operation& op) { return !op.Is(Special::kNop); }},
     .consumer = {SendsDealloc}},
    {.info = {"export-priority",
              kNop,
              {kGfx11},
              "on gfx1150 to gfx1153, a run of exports does not end with s_setprio 0",
              kLlvmAndAco},
     .applies = HasExportPriorityBug,
     .producer = {Export},
     .consumer = {[](const Operation& op) { return !Export(op) && !LowersPriority(op); }},
     .instructions = "s_setprio 0\ns_waitcnt_expcnt null, 0x0\ns_nop 0\ns_nop 0\ns_setprio 2"},
    {.info = {"export-priority-nops",
              kNop,
              {kGfx11},
              "on gfx1150 to gfx1153, the s_setprio 0 after a run of exports is not followed by two nops",
              kLlvmAndAco},
     .applies = HasExportPriorityBug,
     .producer = {Export},
     .consumer = {[](const Operation& op) { return NotWait(op) && !op.Is(Special::kNop); }},
     .spacing = Spacing::kNops,
     .distance = 2,
     .marker = LowersPriority,
     .needs_marker = true,
     .cleared_by = [](const Operation& op, const OpenHazard& open) { return open.markers == 0 && !Export(op); }},
    {.info = {"trans-overlap-result", kNop, FamiliesFrom(kGfx125), "the next VALU reads a transcendental's result",
              kLlvm},
     .producer = {Has<Trait::kTranscendental>, [](const Operand& o) { return o.written; }},
     .consumer = {NonTranscendental, [](const Operand& o) { return !o.written; }},
     .spacing = Spacing::kValus},
    {.info = {"trans-overlap-source", kNop, FamiliesFrom(kGfx125), "the next VALU overwrites a transcendental's source",
              kLlvm},
     .producer = {Has<Trait::kTranscendental>, [](const Operand& o) { return !o.written && !o.implicit; }},
     .consumer = {NonTranscendental, [](const Operand& o) { return o.written; }},
     .spacing = Spacing::kValus},
    {.info = {"valu-to-set-mode", kNop, FamiliesFrom(kGfx125),
              "s_setreg of MODE follows a VALU without two v_nop between", kLlvm},
     .producer = {RealValu},
     .consumer = {AccessesHardwareRegister<Special::kSetRegister, HardwareRegister::kMode>},
     .spacing = Spacing::kValus,
     .distance = 2},
    {.info = {"set-mode-to-vgpr-msb", kNop, FamiliesFrom(kGfx125),
              "except on gfx1251, s_set_vgpr_msb straight after an s_setreg_imm32_b32 of MODE is lost",
              "LLVM AMDGPULowerVGPREncoding"},
     .applies = [](const Target& target) { return target.Has(Quirk::kModeResetsMsb); },
     .producer = {[](const Operation& op) {
       return AccessesHardwareRegister<Special::kSetRegister, HardwareRegister::kMode>(op) &&
              op.constants[0].has_value();
     }},
     .consumer = {Is<Special::kSetVgprMsb>}},
    {.info = {"alu-to-get-status", kWaitAlu, FamiliesFrom(kGfx125),
              "s_getreg of a status or exception register does not wait for the ALUs", kLlvm},
     .producer = {[](const Operation& op) {
       return Alu(op) && !op.Is(Special::kGetRegister) && !op.Is(Special::kSetRegister);
     }},
     .consumer = {ReadsStatusOrFlags},
     .spacing = Spacing::kNothing,
     .wait = [](const OpenHazard& /*open*/) { return Waits::Zero(kAluCounters); }},
    {.info = {"before-async-arrive", kWaitAlu, FamiliesFrom(kGfx125),
              "ds_atomic_async_barrier_arrive_b64 has no vm_vsrc(0) before it", kLlvm},
     .producer = {VmemOrLds},
     .consumer = {Is<Special::kAsyncBarrierArrive>},
     .spacing = Spacing::kNothing,
     .wait = WaitForZero<kVmVsrc>},
    {.info = {"after-async-arrive", kWaitAlu, FamiliesFrom(kGfx125),
              "ds_atomic_async_barrier_arrive_b64 has no vm_vsrc(0) after it", kLlvm},
     .producer = {Is<Special::kAsyncBarrierArrive>},
     .consumer = {NotWait},
     .spacing = Spacing::kNothing,
     .wait = WaitForZero<kVmVsrc>},
    {.info = {"scratch-base-forwarding", kWaitAlu, FamiliesFrom(kGfx125),
              "the flat scratch base is read soon after a write of s102 or s103", kLlvm},
     .producer = {[](const Operation& op) { return Alu(op) && op.Writes(kScratchBaseSgprs); }},
     .consumer = {ReadsScratchBase},
     .spacing = Spacing::kSgprWrites,
     .distance = 10,
     .wait = WaitForZero<kSaSdst, kVaSdst>},
    {.info = {"priority-to-get-status", kNop, FamiliesFrom(kGfx125),
              "s_getreg of STATUS or STATE_PRIV follows s_setprio or s_sethalt", "CDNA5 ISA, from a digest"},
     .producer = {[](const Operation& op) { return op.Is(Special::kSetPriority) || op.Is(Special::kHalt); }},
     .consumer = {ReadsStatus}},
    {.info = {"after-perm-pk16", kNop, FamiliesFrom(kGfx125),
              "what follows v_perm_pk16 is not a VALU of one cycle, a vector transcendental or a WMMA", kLlvm},
     .producer = {Has<Trait::kTableLookup>},
     .consumer = {[](const Operation& op) { return !MayFollowTableLookup(op); }},
     .instructions = "v_nop"},
    {.info = {"tensor-drain", kNop, FamiliesFrom(kGfx125),
              "a tensor operation follows another with no wait that keeps their number low", kLlvm},
     .producer = {[](const Operation& op) { return op.events.Has(Event::kTensor); }},
     .consumer = {[](const Operation& op) { return op.events.Has(Event::kTensor); }},
     .spacing = Spacing::kNothing,
     .wait = WaitForTensors},
});

}  // namespace

std::span<const Hazard> RdnaHazards() { return kHazards; }

}  // namespace wavecnt::inline models
