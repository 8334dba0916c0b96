#include "kernel/mc/classifier.h"

#include <algorithm>

#include "kernel/mc/machine.h"
#include "kernel/mc/operands.h"
#include "kernel/mc/private_layout.h"
#include "kernel/mc/recipes.h"
#include "models/memory_addressing.h"
#include "models/semantics.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

int FieldOrZero(const llvm::MCInst& inst, Field field) { return ImmediateField(inst, field).value_or(0); }

Scope ScopeOf(const llvm::MCInst& inst, const Operation& op, const Target& target) {
  const int policy = FieldOrZero(inst, Field::kCachePolicy);
  if (target.Has(Capability::kScopeField)) return static_cast<Scope>((policy >> 3) & 3);
  const bool low = (policy & 1) != 0 && !op.Has(Trait::kAtomic);
  const bool high = (policy & 16) != 0;
  // On gfx11 dlc alone marks a volatile store. It reaches no further, but it is not plain.
  const bool has_dlc = (policy & 4) != 0;
  if (!target.Has(Capability::kScopeBits)) return low ? Scope::kDevice : has_dlc ? Scope::kWorkgroup : Scope::kNone;
  if (high) return low || op.Has(Trait::kAtomic) ? Scope::kSystem : Scope::kDevice;
  return low ? Scope::kWorkgroup : Scope::kNone;
}

Events VectorMemoryEvents(const llvm::MCInst& inst, const OpcodeInfo& facts, const Operation& op,
                          const Target& target) {
  if (op.Has(Trait::kTensor)) return {Event::kTensor};
  if (op.Has(Trait::kWriteback)) return {Event::kStore};
  if (op.Has(Trait::kInvalidate)) return {Event::kLoad};
  if (NameMatches(facts.name, "*_ASYNC_*")) {
    return {op.Has(Trait::kLoad) ? Event::kAsyncLoad : Event::kAsyncStore, Event::kFlatSources};
  }
  if (!op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic})) return {};

  Events events = {op.Has(Trait::kFlatFormat) ? Event::kFlatSources : Event::kBufferSources};
  const bool returns = op.Has(Trait::kLoad) || (op.Has(Trait::kAtomic) && HasReturnBit(inst));
  if (op.Has(Trait::kGenericFlat) && !target.flat_is_global) {
    events |= {returns ? Event::kFlatLoad : Event::kFlatStore, Event::kFlatLds};
  } else if (!returns) {
    events.Add(Event::kStore);
  } else if (op.Has(Trait::kImage) && facts.name.starts_with("IMAGE_BVH")) {
    events.Add(Event::kBvh);
  } else if (op.Has(Trait::kImage) && NameMatches(facts.name, "*_SAMPLE* *_GATHER* *_GET_LOD* *_MSAA_LOAD*")) {
    events.Add(Event::kSample);
  } else {
    events.Add(Event::kLoad);
  }
  events.AddIf(target.Has(Capability::kStoreDataOnExpcnt) && !op.Has(Trait::kLoad), Event::kStoreData);
  events.AddIf(target.MayReplayWithCounter(), Event::kVectorTranslation);
  return events;
}

Event ExportEvent(int destination) {
  if (destination >= 32) return Event::kExportParameter;
  if (destination == 21 || destination == 22) return Event::kExportDualSource;
  if (destination == 20) return Event::kExportPrimitive;
  return destination >= 12 ? Event::kExportPosition : Event::kExportColor;
}

Event ValuEvent(const OpcodeInfo& facts, const Operation& op) {
  if (op.traits.HasAny({Trait::kXdl, Trait::kDot})) return Event::kXdlResult;
  if (op.Has(Trait::kTranscendental)) return Event::kTranscendentalResult;
  // A conversion to 64 bits has no 64-bit input, and is counted with the 32-bit instructions.
  return op.Has(Trait::kDouble) && !facts.name.starts_with("V_CVT_F64_") ? Event::kDoubleResult : Event::kValuResult;
}

Events EventsOf(const llvm::MCInst& inst, const OpcodeInfo& facts, const Operation& op, const Target& target) {
  if (facts.uncounted) return {};
  switch (op.unit) {
    case Unit::kVectorMemory:
      return VectorMemoryEvents(inst, facts, op, target);
    case Unit::kScalarMemory:
      if (target.MayReplayWithCounter()) return {Event::kScalarMemory, Event::kScalarTranslation};
      return {Event::kScalarMemory};
    case Unit::kLds:
      if (op.Is(Special::kAsyncBarrierArrive)) return {Event::kAsyncArrive};
      return op.Has(Trait::kGds) ? Events{Event::kGds, Event::kGdsSources} : Events{Event::kLds, Event::kLdsSources};
    case Unit::kParamLoad:
      return {Event::kParamLoad};
    case Unit::kExport:
      return {ExportEvent(FieldOrZero(inst, Field::kExportTarget))};
    case Unit::kVectorAlu:
      return {ValuEvent(facts, op)};
    default:
      return op.events;
  }
}

void AddEmbeddedWaits(const llvm::MCInst& inst, Family family, Operation& op) {
  for (const auto& [field, counter] :
       {std::pair(Field::kWaitExp, Counter::kExp), std::pair(Field::kWaitVdst, Counter::kVaVdst)}) {
    const std::optional<int> limit = ImmediateField(inst, field);
    if (limit && *limit < CounterMaximum(family, counter)) op.waits.Set(counter, *limit);
  }
  if (ImmediateField(inst, Field::kWaitVsrc) == 0) op.waits.Set(Counter::kVmVsrc, 0);
}

// Formats 0 and 1 have eight bits, 2 and 3 six, and 4 four.
MatrixInput WidestFormat(int a, int b) {
  const int widest = std::min(a, b);
  return widest < 2 ? MatrixInput::kFloat8 : widest < 4 ? MatrixInput::kMixedSmall : MatrixInput::kFloat4;
}

constexpr int kWholeDword = 6;

bool SelectsLowPart(const llvm::MCInst& inst) {
  constexpr int kByte0 = 0;
  constexpr int kWord0 = 4;
  const int part = ImmediateField(inst, Field::kDstSel).value_or(kWholeDword);
  return part == kByte0 || part == kWord0;
}

bool CrossesHalves(const llvm::MCInst& inst, const OpcodeInfo& facts) {
  constexpr int kSelectHigh = 4;
  const auto takes_high = [&](Field modifiers) { return (FieldOrZero(inst, modifiers) & kSelectHigh) != 0; };
  if (facts.name == "V_PK_FMA_F32") return takes_high(Field::kSrc1Modifiers) || takes_high(Field::kSrc2Modifiers);
  return (facts.name == "V_PK_ADD_F32" || facts.name == "V_PK_MUL_F32") && !takes_high(Field::kSrc0Modifiers) &&
         takes_high(Field::kSrc1Modifiers);
}

bool WritesUpperPart(const llvm::MCInst& inst, const OpcodeInfo& facts) {
  constexpr int kSelectDestination = 8;
  constexpr int kSelectOddByte = 4;
  if (ImmediateField(inst, Field::kDstSel).value_or(kWholeDword) != kWholeDword) return !SelectsLowPart(inst);
  const llvm::MCInstrDesc& desc = LlvmTables::Get().instructions->get(inst.getOpcode());
  if (IndexOfField(inst.getOpcode(), Field::kOpSel) < 0 || HasFormat(desc, Format::kVop3p)) return false;
  return (FieldOrZero(inst, Field::kSrc0Modifiers) & kSelectDestination) != 0 ||
         (NameMatches(facts.name, "V_CVT_*SR_FP8_* V_CVT_*SR_BF8_* V_CVT_SCALEF32_PK_FP4_*") &&
          (FieldOrZero(inst, Field::kSrc2Modifiers) & kSelectOddByte) != 0);
}

void FinishValu(const llvm::MCInst& inst, const OpcodeInfo& facts, const Target& target, Operation& op) {
  op.traits.AddIf(WritesUpperPart(inst, facts), Trait::kPartialWrite);
  op.traits.AddIf(SelectsLowPart(inst), Trait::kLowWrite);
  op.traits.AddIf(CrossesHalves(inst, facts), Trait::kCrossedHalves);
  if (!op.IsMatrix()) return;
  const bool is_mfma = op.Has(Trait::kMfma);
  MatrixShape shape = facts.shape;
  if (facts.name.ends_with("F8F6F4")) {
    shape.input = WidestFormat(FieldOrZero(inst, is_mfma ? Field::kCbsz : Field::kMatrixAFormat),
                               FieldOrZero(inst, is_mfma ? Field::kBlgp : Field::kMatrixBFormat));
  }
  op.passes = static_cast<uint8_t>(is_mfma ? MfmaPasses(target.family(), shape) : WmmaPasses(target, shape));
  const int results = is_mfma ? op.Find(Role::kDestination).count / (shape.input == MatrixInput::kF64 ? 2 : 1)
                              : shape.m * 16 / target.wave_size;
  op.flops = static_cast<uint16_t>(2 * shape.k * results);
}

void FinishScalar(const llvm::MCInst& inst, Family family, Operation& op) {
  const std::optional<int> field = ImmediateField(inst, Field::kSimm16);
  const bool is_sopk = HasFormat(LlvmTables::Get().instructions->get(inst.getOpcode()), Format::kSopk);
  if (field) {
    op.immediate = *field & 0xffff;
  } else if (const unsigned count = inst.getNumOperands(); op.special != Special::kNone && count > 0) {
    if (inst.getOperand(count - 1).isImm()) op.immediate = static_cast<int32_t>(inst.getOperand(count - 1).getImm());
  }
  if (is_sopk && op.action.function != ScalarFunction::kUnknown) {
    const bool moves = SemanticsOf(op.action.function).formula.sources == 1;
    op.constants[moves ? 0 : 1] = op.action.is_signed ? static_cast<int16_t>(op.immediate) : op.immediate;
  }
  if (op.Is(Special::kSetRegister)) op.constants[0] = ImmediateField(inst, Field::kLiteral);
  // A threshold that adds a register's value cannot be relied on.
  if (op.Is(Special::kWait) && op.operands.empty()) {
    op.waits = DecodeWait(family, op.wait_encoding, op.wait_counter, op.immediate);
  }
}

int AccessBytes(std::string_view name, const Operation& op) {
  if (op.Has(Trait::kTwoOffsets)) return name.ends_with("B64") ? 8 : 4;
  const bool transposes = NameMatches(name, "*_TR*");  // Its name has the size of an element.
  if (!transposes && NameMatches(name, "*_B8* *_U8* *_I8* *BYTE*")) return 1;
  if (!transposes && NameMatches(name, "*_B16* *_U16* *_I16* *SHORT*")) return 2;
  // What an async store names as its data is its address in LDS.
  const int named =
      NameMatches(name, "*_ASYNC_FROM_*") ? 0 : std::max(op.Find(Role::kData).count, op.Find(Role::kDestination).count);
  return 4 * (named > 0 ? named : NameMatches(name, "*_B64*") ? 2 : op.dwords);
}

void FinishMemory(const llvm::MCInst& inst, const OpcodeInfo& facts, const Target& target, Operation& op) {
  op.immediate = FieldOrZero(inst, Field::kOffset);
  // LLVM's disassembler leaves the sign to its printer.
  if (op.Has(Trait::kFlatFormat)) op.immediate = FlatOffset(target, op.immediate);
  op.scope = ScopeOf(inst, op, target);
  if (!target.Has(Capability::kScopeField)) {
    op.is_non_temporal = (FieldOrZero(inst, Field::kCachePolicy) & 2) != 0;
    op.has_dlc = (FieldOrZero(inst, Field::kCachePolicy) & 4) != 0;
  }
  int stored = 0;
  int addresses = 0;
  for (const Operand& operand : op.operands) {
    if (operand.role == Role::kData && !NameMatches(facts.name, "*_ASYNC_FROM_*")) stored += operand.registers.count;
    if (operand.role == Role::kAddress) ++addresses;
  }
  const int unseen = NameMatches(facts.name, "*X4* *B128*") ? 4 : NameMatches(facts.name, "*X3*") ? 3 : 1;
  const int dwords = std::max<int>(stored, op.Find(Role::kDestination).count);
  op.dwords = static_cast<uint8_t>(dwords == 0 ? unseen : dwords);
  op.access_bytes = static_cast<uint8_t>(AccessBytes(facts.name, op));
  constexpr int kScaleOffsetBit = 1 << 11;
  op.traits.AddIf((FieldOrZero(inst, Field::kCachePolicy) & kScaleOffsetBit) != 0, Trait::kScalesOffset);
  op.traits.AddIf(op.Has(Trait::kImage) && addresses > 1, Trait::kNonSequentialAddress);
}

}  // namespace

Operation Classifier::Classify(const llvm::MCInst& inst, int size, OperandIndices* operand_places) {
  auto found = opcodes_.find(inst.getOpcode());
  if (found == opcodes_.end()) {
    found = opcodes_.emplace(inst.getOpcode(), DescribeOpcode(inst.getOpcode(), target_)).first;
  }
  const OpcodeInfo& facts = found->second;
  Operation op = facts.base;
  op.size = static_cast<uint8_t>(size);
  op.traits.AddIf(FieldOrZero(inst, Field::kGds) != 0, Trait::kGds);
  if (op.Has(Trait::kGds)) op.traits.Remove(Trait::kTouchesLds);
  const std::optional<OperandIndices> places = AddOperands(inst, facts, target_, op);

  const bool is_memory = op.IsMemory();
  if (op.IsValu()) FinishValu(inst, facts, target_, op);
  if (op.IsSalu() || op.unit == Unit::kControl) FinishScalar(inst, target_.family(), op);
  if (is_memory) FinishMemory(inst, facts, target_, op);
  AddEmbeddedWaits(inst, target_.family(), op);
  op.events = EventsOf(inst, facts, op, target_);
  if (places && operand_places != nullptr) *operand_places = *places;
  if (places) op.recipe = Shared(RecipeOf(inst, facts, *places, target_, op));
  if (!places || (is_memory && op.events.empty() && !facts.uncounted)) op.unit = Unit::kUnknown;
  return op;
}

}  // namespace wavecnt::inline kernel
