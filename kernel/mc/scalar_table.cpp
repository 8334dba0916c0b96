#include "kernel/mc/scalar_table.h"

#include <algorithm>
#include <array>

#include "kernel/mc/name_pattern.h"

namespace wavecnt {
namespace {

struct FlowRow {
  std::string_view names;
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
  std::string_view names;
  WaitForm form;
  Counter counter = Counter::kLoad;
};

constexpr auto kWaitRows = std::to_array<WaitRow>({
    {"S_WAITCNT", WaitForm::kLegacy},
    {"S_WAITCNT_DEPCTR", WaitForm::kAlu},
    {"S_WAIT_IDLE", WaitForm::kIdle},
    {"S_WAIT_LOADCNT_DSCNT", WaitForm::kLoadDs},
    {"S_WAIT_STORECNT_DSCNT", WaitForm::kStoreDs},
    {"S_WAITCNT_VMCNT S_WAIT_LOADCNT", WaitForm::kSingle, Counter::kLoad},
    {"S_WAITCNT_VSCNT S_WAIT_STORECNT", WaitForm::kSingle, Counter::kStore},
    {"S_WAITCNT_LGKMCNT S_WAIT_DSCNT", WaitForm::kSingle, Counter::kDs},
    {"S_WAITCNT_EXPCNT S_WAIT_EXPCNT", WaitForm::kSingle, Counter::kExp},
    {"S_WAIT_SAMPLECNT", WaitForm::kSingle, Counter::kSample},
    {"S_WAIT_BVHCNT", WaitForm::kSingle, Counter::kBvh},
    {"S_WAIT_KMCNT", WaitForm::kSingle, Counter::kKm},
    {"S_WAIT_XCNT", WaitForm::kSingle, Counter::kX},
    {"S_WAIT_ASYNCCNT", WaitForm::kSingle, Counter::kAsync},
    {"S_WAIT_TENSORCNT", WaitForm::kSingle, Counter::kTensor},
});

struct SpecialRow {
  std::string_view names;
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
    {"S_BARRIER_LEAVE S_GET_BARRIER_STATE_*", Special::kNone, {Event::kBarrierResult}},
    {"S_SENDMSG_RTN_*", Special::kMessage, {Event::kMessageReturn}},
    {"S_SENDMSG S_SENDMSGHALT", Special::kMessage, {Event::kMessage}},
    {"S_TTRACEDATA", Special::kTraceData},
    {"S_SETREG_*", Special::kSetRegister},
    {"S_GETREG_*", Special::kGetRegister},
    {"S_SETVSKIP", Special::kSetVskip},
    {"S_RFE_*", Special::kReturnFromException},
    {"S_DENORM_MODE", Special::kDenormMode},
    {"S_SETPRIO", Special::kSetPriority},
    {"S_SLEEP", Special::kSleep},
    {"S_SET_VGPR_MSB", Special::kSetVgprMsb},
    {"S_SET_GPR_IDX_ON", Special::kIndexOn},
    {"S_SET_GPR_IDX_MODE", Special::kIndexMode},
    {"S_SET_GPR_IDX_OFF", Special::kIndexOff},
    {"S_CODE_END", Special::kCodeEnd},
    {"S_GET_SHADER_CYCLES_*", Special::kTimer},
    // No counter and no register is affected by these.
    {"S_WAKEUP* S_SETHALT S_SETKILL S_TRAP S_ICACHE_INV S_*PERFLEVEL S_TTRACEDATA_IMM S_INST_PREFETCH S_ROUND_MODE "
     "S_WAIT_EVENT S_MONITOR_SLEEP S_SETPRIO_INC_WG",
     Special::kNone},
});

struct FunctionRow {
  std::string_view names;
  ScalarFunction function;
};

using enum ScalarFunction;
constexpr auto kFunctionRows = std::to_array<FunctionRow>({
    {"*_F16* *_F32* *_WREXEC_*", kUnknown},
    {"S_MOV_B* S_MOVK_*", kMove},
    {"S_CMOV*", kConditionalMove},
    {"S_CSELECT_*", kSelect},
    {"S_GETPC_*", kGetPc},
    {"S_ADD_I32 S_ADD_U* S_ADDK_*", kAdd},
    {"S_ADDC_*", kAddCarry},
    {"S_SUB_*", kSubtract},
    {"S_SUBB_*", kSubtractBorrow},
    {"S_MUL_HI_*", kMultiplyHigh},
    {"S_MUL_* S_MULK_*", kMultiply},
    {"S_MIN_*", kMinimum},
    {"S_MAX_*", kMaximum},
    {"S_ABS_*", kAbsolute},
    {"S_NOT_*", kNot},
    {"S_AND_B*", kAnd},
    {"S_OR_B*", kOr},
    {"S_XOR_B*", kXor},
    {"S_ANDN2_B*", kAndNot},
    {"S_ORN2_B*", kOrNot},
    {"S_LSHL_*", kShiftLeft},
    {"S_LSHR_* S_ASHR_*", kShiftRight},
    {"S_LSHL*_ADD_*", kShiftAdd},
    {"S_BFE_*", kExtractField},
    {"S_SEXT_I32_I8", kExtendByte},
    {"S_SEXT_I32_I16", kExtendShort},
    {"S_BCNT1_*", kCountOnes},
    {"S_CMP*_EQ_*", kEqual},
    {"S_CMP*_LG_*", kNotEqual},
    {"S_CMP*_LT_*", kLess},
    {"S_CMP*_LE_*", kLessEqual},
    {"S_CMP*_GT_*", kGreater},
    {"S_CMP*_GE_*", kGreaterEqual},
    {"S_BITCMP0_*", kBitClear},
    {"S_BITCMP1_*", kBitSet},
});

template <typename Row, size_t kSize>
const Row* FindRow(const std::array<Row, kSize>& rows, std::string_view name) {
  const auto* found = std::ranges::find_if(rows, [&](const Row& row) { return NameMatches(name, row.names); });
  return found == rows.end() ? nullptr : found;
}

}  // namespace

void DescribeScalar(OpcodeFacts& facts) {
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
    op.wait_form = wait->form;
    op.wait_counter = wait->counter;
  }
  if (special != nullptr) {
    op.special = special->special;
    op.events = special->events;
  }
  if (flow == nullptr && wait == nullptr && special == nullptr) {
    if (op.unit == Unit::kControl || name.starts_with("S_WAIT")) op.unit = Unit::kUnknown;
    if (const FunctionRow* row = FindRow(kFunctionRows, name)) op.action.function = row->function;
  }
  op.action.is_signed = NameMatches(name, "*_I32 *_I64");
  op.action.wide = name.ends_with("64");
  if (op.action.function == kShiftAdd) op.immediate = name[std::string_view("S_LSHL").size()] - '0';
  op.traits.AddIf(NameMatches(name, "*_F16* *_F32*"), Trait::kScalarFloat);
  op.traits.AddIf(name.starts_with("S_MOVREL"), Trait::kRelative);
  facts.reads_destination = NameMatches(name, "S_BITSET* S_CMOV*");
}

}  // namespace wavecnt
