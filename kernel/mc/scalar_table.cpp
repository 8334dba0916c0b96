#include "kernel/mc/scalar_table.h"

#include <algorithm>
#include <array>

#include "models/semantics.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

struct FlowRow {
  NamePatterns names;
  Flow flow;
  Condition condition = Condition::kNone;
};

constexpr auto kFlowRows = std::to_array<FlowRow>({
    {"S_BRANCH", Flow::kBranch},
    {"S_CBRANCH_SCC0", Flow::kConditionalBranch, Condition::kSccZero},
    {"S_CBRANCH_SCC1", Flow::kConditionalBranch, Condition::kSccSet},
    {"S_CBRANCH_VCCZ", Flow::kConditionalBranch, Condition::kVccZero},
    {"S_CBRANCH_VCCNZ", Flow::kConditionalBranch, Condition::kVccSet},
    {"S_CBRANCH_EXECZ", Flow::kConditionalBranch, Condition::kExecZero},
    {"S_CBRANCH_EXECNZ", Flow::kConditionalBranch, Condition::kExecSet},
    {"S_CBRANCH_CDBG*", Flow::kConditionalBranch, Condition::kDebugger},
    {"S_SUBVECTOR_LOOP_*", Flow::kConditionalBranch},
    {"S_CBRANCH_*_FORK S_CBRANCH_JOIN", Flow::kUnmodelled},
    {"S_CALL_B64", Flow::kCall},
    {"S_SWAPPC_B64", Flow::kIndirectCall},
    {"S_SETPC_B64", Flow::kIndirectJump},
    {"S_ADD_PC_I64", Flow::kRelativeJump},
    {"S_ENDPGM* S_CODE_END S_RFE_*", Flow::kEnd},
});

struct WaitRow {
  NamePatterns names;
  WaitEncoding form;
  Counter counter = Counter::kLoad;
};

constexpr auto kWaitRows = std::to_array<WaitRow>({
    {"S_WAITCNT", WaitEncoding::kLegacy},
    {"S_WAITCNT_DEPCTR", WaitEncoding::kAlu},
    {"S_WAIT_IDLE", WaitEncoding::kIdle},
    {"S_WAIT_LOADCNT_DSCNT", WaitEncoding::kLoadDs},
    {"S_WAIT_STORECNT_DSCNT", WaitEncoding::kStoreDs},
    {"S_WAITCNT_VMCNT S_WAIT_LOADCNT", WaitEncoding::kSingle, Counter::kLoad},
    {"S_WAITCNT_VSCNT S_WAIT_STORECNT", WaitEncoding::kSingle, Counter::kStore},
    {"S_WAITCNT_LGKMCNT S_WAIT_DSCNT", WaitEncoding::kSingle, Counter::kDs},
    {"S_WAITCNT_EXPCNT S_WAIT_EXPCNT", WaitEncoding::kSingle, Counter::kExp},
    {"S_WAIT_SAMPLECNT", WaitEncoding::kSingle, Counter::kSample},
    {"S_WAIT_BVHCNT", WaitEncoding::kSingle, Counter::kBvh},
    {"S_WAIT_KMCNT", WaitEncoding::kSingle, Counter::kKm},
    {"S_WAIT_XCNT", WaitEncoding::kSingle, Counter::kX},
    {"S_WAIT_ASYNCCNT", WaitEncoding::kSingle, Counter::kAsync},
    {"S_WAIT_TENSORCNT", WaitEncoding::kSingle, Counter::kTensor},
});

struct SpecialRow {
  NamePatterns names;
  Special special;
  Events events = {};
};

constexpr auto kSpecialRows = std::to_array<SpecialRow>({
    {"S_NOP", Special::kNop},
    {"S_DELAY_ALU", Special::kDelay},
    {"S_CLAUSE", Special::kClause},
    {"S_BARRIER", Special::kBarrier},
    {"S_BARRIER_SIGNAL_ISFIRST_*", Special::kBarrierSignal, {Event::kBarrierResult}},
    {"S_BARRIER_SIGNAL_*", Special::kBarrierSignal},
    {"S_BARRIER_WAIT", Special::kBarrierWait},
    {"S_BARRIER_INIT_*", Special::kBarrierInit},
    {"S_BARRIER_JOIN_*", Special::kBarrierJoin},
    {"S_BARRIER_LEAVE", Special::kBarrierLeave, {Event::kBarrierResult}},
    {"S_GET_BARRIER_STATE_*", Special::kNone, {Event::kBarrierResult}},
    {"S_SENDMSG_RTN_*", Special::kMessage, {Event::kMessageReturn}},
    {"S_SENDMSG S_SENDMSGHALT", Special::kMessage, {Event::kMessage}},
    {"S_TTRACEDATA", Special::kTraceData},
    {"S_SETREG_*", Special::kSetRegister},
    {"S_GETREG_*", Special::kGetRegister},
    {"S_SETVSKIP", Special::kSetVskip},
    {"S_RFE_*", Special::kReturnFromException},
    {"S_DENORM_MODE", Special::kDenormMode},
    {"S_SETPRIO", Special::kSetPriority},
    {"S_SLEEP S_MONITOR_SLEEP", Special::kSleep},
    {"S_INST_PREFETCH", Special::kInstructionPrefetch},
    {"S_SETHALT", Special::kHalt},
    {"S_SET_VGPR_MSB", Special::kSetVgprMsb},
    {"S_SET_GPR_IDX_ON", Special::kIndexOn},
    {"S_SET_GPR_IDX_MODE", Special::kIndexMode},
    {"S_SET_GPR_IDX_OFF", Special::kIndexOff},
    {"S_CODE_END", Special::kCodeEnd},
    {"S_GET_SHADER_CYCLES_*", Special::kTimer},
    {"S_TRAP", Special::kTrap},
    // No counter and no register is affected by these.
    {"S_WAKEUP* S_SETKILL S_ICACHE_INV S_*PERFLEVEL S_TTRACEDATA_IMM S_ROUND_MODE "
     "S_WAIT_EVENT S_SETPRIO_INC_WG",
     Special::kNone},
});

template <typename Row, size_t kSize>
const Row* FindRow(const std::array<Row, kSize>& rows, std::string_view name) {
  const auto* found = std::ranges::find_if(rows, [&](const Row& row) { return NameMatches(name, row.names); });
  return found == rows.end() ? nullptr : found;
}

}  // namespace

void DescribeScalar(OpcodeInfo& facts) {
  Operation& op = facts.base;
  const std::string_view name = facts.name;
  const FlowRow* flow = FindRow(kFlowRows, name);
  const WaitRow* wait = FindRow(kWaitRows, name);
  const SpecialRow* special = FindRow(kSpecialRows, name);
  if (flow != nullptr) {
    op.flow = flow->flow;
    op.condition = flow->condition;
  }
  if (wait != nullptr) {
    op.special = Special::kWait;
    op.wait_encoding = wait->form;
    op.wait_counter = wait->counter;
  }
  if (special != nullptr) {
    op.special = special->special;
    op.events = special->events;
  }
  op.action = ScalarActionOf(name);
  op.mask_action = MaskActionOf(name);
  const bool is_listed = flow != nullptr || wait != nullptr || special != nullptr;
  if (!is_listed && (op.unit == Unit::kControl || name.starts_with("S_WAIT"))) op.unit = Unit::kUnknown;
  op.traits.AddIf(NameMatches(name, "*_F16* *_F32*"), Trait::kScalarFloat);
  op.traits.AddIf(name.starts_with("S_MOVREL"), Trait::kRelative);
  op.traits.AddIf(name.starts_with("S_MOVRELSD_2_"), Trait::kTwoIndices);
  facts.reads_destination = NameMatches(name, "S_BITSET* S_CMOV*");
}

}  // namespace wavecnt::inline kernel
