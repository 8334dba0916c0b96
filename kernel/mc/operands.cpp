#include "kernel/mc/operands.h"

#include <absl/container/flat_hash_map.h>
#include <llvm/MC/MCExpr.h>

#include <algorithm>
#include <array>

#include "kernel/mc/machine.h"
#include "kernel/mc/private_layout.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

struct NamedRegisters {
  RegisterRange registers;  // Empty for null, constants and registers that nothing waits for.
  Half half = Half::kBoth;
  Traits traits = {};
};

// By LLVM's name: "VGPR4_VGPR5", "VGPR7_HI16", "VCC_LO".
NamedRegisters Describe(llvm::MCRegister reg) {
  const std::string_view name = LlvmTables::Get().registers->getName(reg);
  constexpr auto kFiles = std::to_array<std::pair<std::string_view, int>>(
      {{"VGPR", kVgpr0}, {"SGPR", 0}, {"AGPR", kAgpr0}, {"TTMP", kTtmp0}});
  for (const auto& [prefix, base] : kFiles) {
    if (!name.starts_with(prefix) || name[prefix.size()] == '_') continue;
    int number = 0;
    for (size_t at = prefix.size(); at < name.size() && name[at] != '_'; ++at) number = number * 10 + (name[at] - '0');
    const auto count = static_cast<int>(std::ranges::count(name, 'P'));  // Each file's prefix has one.
    const Half half = name.ends_with("_HI16") ? Half::kHigh : name.ends_with("_LO16") ? Half::kLow : Half::kBoth;
    return {Registers(base + number, count), half};
  }
  constexpr auto kPairs = std::to_array<std::pair<std::string_view, int>>({{"EXEC", kExec},
                                                                           {"VCC", kVcc},
                                                                           {"FLAT_SCR", kFlatScratch},
                                                                           {"XNACK_MASK", kXnackMask},
                                                                           {"TBA", kTrapBase},
                                                                           {"TMA", kTrapMemory}});
  for (const auto& [prefix, base] : kPairs) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view part = name.substr(prefix.size(), 3);
    return {part == "_HI" ? Registers(base + 1) : Registers(base, part == "_LO" ? 1 : 2)};
  }
  if (name.starts_with("M0")) return {Registers(kM0)};
  if (name == "SCC" || name.starts_with("SRC_SCC")) return {Registers(kScc)};
  if (name.starts_with("SRC_VCCZ")) return {kVccPair, Half::kBoth, {Trait::kReadsZeroFlag}};
  if (name.starts_with("SRC_EXECZ")) return {kExecPair, Half::kBoth, {Trait::kReadsZeroFlag}};
  if (name == "LDS_DIRECT") return {Registers(kM0), Half::kBoth, {Trait::kReadsLdsDirect}};
  if (name.starts_with("SRC_SHARED_")) return {{}, Half::kBoth, {Trait::kReadsLdsAperture}};
  if (name.starts_with("SRC_FLAT_SCRATCH_BASE")) return {{}, Half::kBoth, {Trait::kReadsFlatScratchBase}};
  return {};
}

NamedRegisters LookUp(llvm::MCRegister reg) {
  thread_local absl::flat_hash_map<unsigned, NamedRegisters> known;
  const auto [found, is_new] = known.try_emplace(reg.id());
  if (is_new) found->second = Describe(reg);
  return found->second;
}

struct Use {
  Role role;
  Bank bank = Bank::kNone;
};

bool Within(Field field, Field first, Field last) { return first <= field && field <= last; }

std::optional<Use> UseOfSource(Field field, const Operation& op) {
  using enum Field;
  if (Within(field, kVaddr0, kVaddr3) || Within(field, kVaddr4, kVaddr11)) return Use{Role::kAddress, Bank::kSource0};
  switch (field) {
    case kSrc0:
    case kSrc0X:
    case kSrc0Y:
      return Use{Role::kSource0, Bank::kSource0};
    case kSrc1:
    case kVsrc1X:
    case kVsrc1Y:
      return Use{Role::kSource1, Bank::kSource1};
    case kSrc2:
    case kSrc2X:
    case kSrc2Y:
    case kVsrc2X:
    case kVsrc2Y:
    case kAccumulator:
      return Use{Role::kSource2, Bank::kSource2};
    case kSrc3:
    case kSparseIndex:
    case kScale0:
    case kScale1:
      return Use{Role::kExtraSource};
    case kVdst:  // The LDS address of an asynchronous load.
      return Use{Role::kAddress, Bank::kDestination};
    case kVaddr:
    case kAddr:
    case kAddrIn:
    case kSaddr:
    case kSbase:
      return Use{Role::kAddress, Bank::kSource0};
    case kVdata:
    case kVdataIn:
      return Use{Role::kData, op.Has(Trait::kFlatFormat) ? Bank::kSource1 : Bank::kDestination};
    case kData0:
    case kSdata:
      return Use{Role::kData, Bank::kSource1};
    case kData1:
      return Use{Role::kData, Bank::kSource2};
    case kSrsrc:
    case kRsrc:
    case kSsamp:
    case kSamp:
      return Use{Role::kDescriptor};
    case kSoffset:
      return Use{Role::kOffset};
    case kVdstIn:
    case kOld:
      return Use{Role::kOldValue, Bank::kDestination};
    case kSdst:  // SOPK instructions name their source in this field.
    case kUnnamed:
      return Use{Role::kSource0, op.Has(Trait::kRelative) ? Bank::kSource0 : Bank::kNone};
    default:
      return std::nullopt;
  }
}

class OperandBuilder {
 public:
  OperandBuilder(const llvm::MCInst& inst, const OpcodeInfo& facts, const Target& target, Operation& op)
      : inst_(inst),
        desc_(LlvmTables::Get().instructions->get(inst.getOpcode())),
        facts_(facts),
        target_(target),
        op_(op) {}

  std::optional<OperandIndices> Build() {
    // movreld names its destination as an input, since the register that it writes is another.
    const unsigned results = std::max(desc_.getNumDefs(), facts_.relative_destination ? 1U : 0U);
    for (unsigned index = 0; index < desc_.getNumOperands(); ++index) {
      if (index < results) {
        AddResult(index);
      } else if (desc_.operands()[index].RegClass >= 0 && !AddSource(index)) {
        return std::nullopt;
      }
    }
    if (op_.Has(Trait::kAtomic) && !op_.IsLds() && !op_.Has(Trait::kFlatFormat)) SetAtomicResult();
    if (KeepsDestination()) {
      Add({.registers = op_.Find(Role::kDestination), .role = Role::kOldValue, .bank = Bank::kDestination});
    }
    for (const llvm::MCPhysReg reg : desc_.implicit_uses()) AddImplicit(LookUp(reg).registers, false);
    for (const llvm::MCPhysReg reg : desc_.implicit_defs()) AddImplicit(LookUp(reg).registers, true);
    if (op_.IsLds() && LdsReadsM0()) Add({.registers = Registers(kM0), .implicit = true});
    return places_;
  }

 private:
  NamedRegisters RegisterAt(unsigned index) const {
    const bool is_register = index < inst_.getNumOperands() && inst_.getOperand(index).isReg();
    return is_register && inst_.getOperand(index).getReg().isValid() ? LookUp(inst_.getOperand(index).getReg())
                                                                     : NamedRegisters{};
  }

  RegisterRange AsLaneMask(RegisterRange registers) const {
    return Registers(registers.first, std::min<int>(registers.count, target_.wave_size / 32));
  }

  void Add(const Operand& operand) {
    if (!operand.registers.empty()) op_.operands.push_back(operand);
  }

  void Add(const Operand& operand, unsigned index) {
    if (!operand.registers.empty()) places_[index] = static_cast<uint8_t>(op_.operands.size());
    Add(operand);
  }

  Bank BankOfResult(unsigned index) const {
    const Field field = FieldAt(inst_.getOpcode(), index);
    return field == Field::kSrc0Out || field == Field::kVdst1 ? Bank::kSource0 : Bank::kDestination;
  }

  void AddResult(unsigned index) {
    const NamedRegisters named = RegisterAt(index);
    Operand result = {.registers = named.registers,
                      .role = Role::kDestination,
                      .written = true,
                      .indexed = facts_.relative_destination,
                      .half = facts_.memory_half == Half::kBoth ? named.half : facts_.memory_half,
                      .bank = BankOfResult(index)};
    if (op_.IsValu() && FieldAt(inst_.getOpcode(), index) == Field::kSdst) {
      result.registers = AsLaneMask(result.registers);
      op_.traits.AddIf(result.registers.empty(), Trait::kWritesNull);
      if (!op_.Has(Trait::kCompare)) result.role = Role::kCarryOut;
    }
    Add(result, index);
  }

  bool AddSource(unsigned index) {
    const Field field = FieldAt(inst_.getOpcode(), index);
    std::optional<Use> use = UseOfSource(field, op_);
    if (!use) return false;
    // The half that a d16 load leaves alone is not read.
    const bool keeps_half = field == Field::kVdstIn || field == Field::kVdataIn;
    if (keeps_half && op_.Has(Trait::kLoad)) return true;

    // What stands in a tied operand cannot be trusted, so the register comes from the result that it is tied to.
    const int tied = field == Field::kVdstIn ? 0 : desc_.getOperandConstraint(index, llvm::MCOI::TIED_TO);
    const NamedRegisters named = RegisterAt(tied < 0 ? index : static_cast<unsigned>(tied));
    if (tied >= 0) use->bank = BankOfResult(static_cast<unsigned>(tied));
    if (op_.Has(Trait::kSparse) && tied < 0 && use->role == Role::kSource2) use->role = Role::kExtraSource;
    if (use->bank == Bank::kSource1 && LiteralIsSecondSource(field)) use->bank = Bank::kSource2;
    if (op_.unit == Unit::kExport) use->role = Role::kData;

    Operand source = {.registers = named.registers, .role = use->role, .half = named.half, .bank = use->bank};
    source.indexed = facts_.relative_source || (tied >= 0 && facts_.relative_destination);
    if (facts_.has_lane_mask && use->role == Role::kSource2 && !source.registers.IsVector()) {
      source.role = Role::kLaneMask;
      source.registers = AsLaneMask(source.registers);
    }
    op_.traits |= named.traits;
    Add(source, index);
    if (use->role == Role::kSource0 || use->role == Role::kSource1) {
      if (const std::optional<int64_t> number = NumberAt(inst_, index))
        op_.constants[use->role == Role::kSource0 ? 0 : 1] = number;
    }
    return true;
  }

  // v_fmamk computes src0 * literal + its last register.
  bool LiteralIsSecondSource(Field field) const {
    if (!target_.Has(Capability::kVgprMsb) && !op_.Has(Trait::kDual)) return false;
    if (field != Field::kVsrc1Y) return NameMatches(facts_.name, "V_FMAMK_* V_DUAL_FMAMK_*");
    return LlvmTables::Get().instructions->getName(inst_.getOpcode()).contains("_X_FMAMK_");
  }

  // A buffer, image or scalar atomic returns into its data, and a compare-and-swap only into the first half.
  void SetAtomicResult() {
    auto& operands = op_.operands;
    operands.erase(std::remove_if(operands.begin(), operands.end(), [](const Operand& o) { return o.written; }),
                   operands.end());
    if (!HasReturnBit(inst_)) return;
    RegisterRange data = op_.Find(Role::kData);
    if (op_.Has(Trait::kComparesAndSwaps) && data.count % 2 == 0) data.count /= 2;
    Add({.registers = data, .role = Role::kDestination, .written = true, .bank = Bank::kDestination});
  }

  bool KeepsDestination() const {
    constexpr int kUnusedPreserve = 2;
    const bool reports_faults = ImmediateField(inst_, Field::kTfe).value_or(0) != 0 ||
                                ImmediateField(inst_, Field::kLwe).value_or(0) != 0 ||
                                (op_.Has(Trait::kBuffer) && NameMatches(facts_.name, "*_TFE*"));
    return facts_.reads_destination || reports_faults || ImmediateField(inst_, Field::kDstUnused) == kUnusedPreserve;
  }

  bool LdsReadsM0() const {
    return target_.Has(Capability::kLdsLimitInM0) ||
           op_.traits.HasAny({Trait::kGds, Trait::kAddsThreadId, Trait::kCountsInLds});
  }

  void AddImplicit(RegisterRange registers, bool written) {
    if (registers.first == kM0 && op_.IsLds()) return;
    if (registers.first == kExec && op_.Is(Special::kMessage)) return;
    Role role = Role::kState;
    if (registers.first == kVcc && op_.IsValu()) {
      role = !written ? Role::kLaneMask : op_.Has(Trait::kCompare) ? Role::kDestination : Role::kCarryOut;
    }
    if (registers.first == kVcc || registers.first == kExec) {
      const bool sized_by_name = op_.IsSalu() && op_.flow == Flow::kNext;
      registers = sized_by_name ? Registers(registers.first, op_.action.wide ? 2 : 1) : AsLaneMask(registers);
    }
    Add({.registers = registers, .role = role, .written = written, .implicit = true});
  }

  const llvm::MCInst& inst_;
  const llvm::MCInstrDesc& desc_;
  const OpcodeInfo& facts_;
  const Target& target_;
  Operation& op_;
  OperandIndices places_ = OperandIndices(desc_.getNumOperands(), Calculation::kNoOperand);
};

}  // namespace

std::optional<OperandIndices> AddOperands(const llvm::MCInst& inst, const OpcodeInfo& facts, const Target& target,
                                          Operation& op) {
  return OperandBuilder(inst, facts, target, op).Build();
}

// The disassembler wraps a literal in lit() if an inline constant could have said the same.
std::optional<int64_t> NumberAt(const llvm::MCInst& inst, unsigned index) {
  if (index >= inst.getNumOperands()) return std::nullopt;
  const llvm::MCOperand& operand = inst.getOperand(index);
  if (operand.isImm()) return operand.getImm();
  int64_t value = 0;
  const bool is_wrapped = operand.isExpr() && operand.getExpr()->getKind() == llvm::MCExpr::Target;
  return is_wrapped && operand.getExpr()->evaluateAsAbsolute(value) ? std::optional(value) : std::nullopt;
}

bool HasReturnBit(const llvm::MCInst& inst) { return (ImmediateField(inst, Field::kCachePolicy).value_or(0) & 1) != 0; }

}  // namespace wavecnt::inline kernel
