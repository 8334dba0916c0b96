#include "emulator/memory/memory_step.h"

#include "models/fences.h"
#include "models/lds_addressing.h"
#include "models/memory_addressing.h"
#include "support/name_pattern.h"

namespace wavecnt::inline emulator {
namespace {

constexpr NamePatterns kNotRun =
    "*_FORMAT_* *_BLOCK* *_TFE* S_SCRATCH_* *_SRC2_* DS_BVH_* DS_ATOMIC_* BUFFER_STORE_LDS_* *_ORDERED_*";

RegisterRange RegistersIn(const MachineInstruction& instruction, Field field) {
  const MachineOperand* operand = instruction.Find(field);
  return operand == nullptr ? RegisterRange() : operand->registers;
}

// The first operand in this role that is of that kind of register.
RegisterRange AddressOperand(const Operation& op, bool is_vector) {
  for (const Operand& operand : op.operands) {
    const bool is_in_lds = op.events.Has(Event::kAsyncLoad) && operand.bank == Bank::kDestination;
    if (operand.role == Role::kAddress && operand.registers.IsVector() == is_vector && !is_in_lds)
      return operand.registers;
  }
  return {};
}

Half HalfMoved(const MachineInstruction& instruction) {
  const Operation& op = instruction.op;
  if (op.Has(Trait::kStoresUpperHalf)) return Half::kHigh;
  for (const Operand& operand : op.operands) {
    if (operand.role == (op.Has(Trait::kStore) ? Role::kData : Role::kDestination)) return operand.half;
  }
  return Half::kBoth;
}

bool DecodeLaneMove(const MachineInstruction& instruction, const Target& target, MemoryStep& step) {
  const std::string& name = instruction.name;
  step.action = name == "DS_SWIZZLE_B32"   ? MemoryAction::kSwizzleLanes
                : name == "DS_PERMUTE_B32" ? MemoryAction::kScatterLanes
                                           : MemoryAction::kGatherLanes;
  step.lds_address = AddressOperand(instruction.op, true).first;
  if (step.action == MemoryAction::kSwizzleLanes) step.data = Registers(step.lds_address);
  step.reads_inactive = name == "DS_BPERMUTE_FI_B32";
  step.permuted_lanes = PermutedLanes(target);
  step.offset &= 0xffff;
  return true;
}

bool DecodeLds(const MachineInstruction& instruction, const Target& target, MemoryStep& step) {
  const Operation& op = instruction.op;
  if (NameMatches(instruction.name, "DS_*PERMUTE_* DS_SWIZZLE_B32")) return DecodeLaneMove(instruction, target, step);
  if (op.Has(Trait::kGds) || !op.Has(Trait::kTouchesLds)) return false;
  step.lds_form = op.Has(Trait::kAddsThreadId)  ? LdsForm::kByLane
                  : op.Has(Trait::kCountsInLds) ? LdsForm::kCounter
                                                : LdsForm::kRegister;
  step.lds_address = AddressOperand(op, true).first;
  step.lds_offsets[0] = static_cast<uint32_t>(op.immediate) & 0xffff;
  step.has_lds_limit = step.lds_form == LdsForm::kRegister && target.Has(Capability::kLdsLimitInM0);
  step.second_data = RegistersIn(instruction, Field::kData1);
  if (op.Has(Trait::kTwoOffsets)) {
    step.parts = 2;
    step.lds_offsets = op.recipe->offsets;
  }
  // Before gfx11, the value to compare with comes first.
  if (instruction.name.starts_with("DS_CMPST_")) std::swap(step.data, step.second_data);
  return true;
}

void DecodeDirect(const MachineInstruction& instruction, MemoryStep& step) {
  const Operation& op = instruction.op;
  step.action = op.Has(Trait::kLoad) ? MemoryAction::kLoadToLds : MemoryAction::kStoreFromLds;
  step.lds_offsets[0] = static_cast<uint32_t>(op.immediate);
  step.lds_form = LdsForm::kByLane;
  if (!op.events.HasAny({Event::kAsyncLoad, Event::kAsyncStore})) return;
  step.lds_form = LdsForm::kRegister;
  step.lds_address = RegistersIn(instruction, op.Has(Trait::kLoad) ? Field::kVdst : Field::kVdata).first;
  step.data = {};
}

bool DecodeTensor(const MachineInstruction& instruction, MemoryStep& step) {
  step.action = instruction.op.Has(Trait::kLoad) ? MemoryAction::kLoadToLds : MemoryAction::kStoreFromLds;
  step.lds_form = LdsForm::kTensor;
  for (size_t group = 0; group < step.tensor_groups.size(); ++group)
    step.tensor_groups[group] =
        RegistersIn(instruction, static_cast<Field>(static_cast<size_t>(Field::kVaddr0) + group));
  return true;
}

bool DecodeVectorMemory(const MachineInstruction& instruction, MemoryStep& step) {
  const Operation& op = instruction.op;
  if (op.Has(Trait::kImage)) return false;
  if (op.Has(Trait::kTensor)) return DecodeTensor(instruction, step);
  step.form = op.Has(Trait::kBuffer)        ? AddressForm::kBuffer
              : op.Has(Trait::kScratch)     ? AddressForm::kScratch
              : op.Has(Trait::kGenericFlat) ? AddressForm::kFlat
                                            : AddressForm::kGlobal;
  step.vector_address = AddressOperand(op, true);
  step.scalar_address = op.Has(Trait::kBuffer) ? op.Find(Role::kDescriptor) : AddressOperand(op, false);
  step.has_index = op.Has(Trait::kIndexedBuffer);
  step.has_vector_offset = step.vector_address.count > (step.has_index ? 1 : 0);
  step.adds_lane = NameMatches(instruction.name, "*_ADDTID*");
  if (op.Has(Trait::kLoadsToLds) || op.events.Has(Event::kAsyncStore)) DecodeDirect(instruction, step);
  return true;
}

void DecodeScalarMemory(const MachineInstruction& instruction, const Target& target, MemoryStep& step) {
  step.form = instruction.name.starts_with("S_BUFFER_") ? AddressForm::kScalarBuffer : AddressForm::kScalar;
  step.scalar_address = instruction.op.Find(Role::kAddress);
  step.offset = ScalarOffsetBytes(target, instruction.op);
}

bool DecodeAtomic(const MachineInstruction& instruction, MemoryStep& step) {
  step.action = MemoryAction::kAtomic;
  step.compares = instruction.op.Has(Trait::kComparesAndSwaps) || NameMatches(instruction.name, "*_FCMPSWAP*");
  if (step.compares && !instruction.op.IsLds()) {
    const int words = step.data.count / 2;
    step.second_data = Registers(step.data.first + words, words);
    step.data.count = static_cast<uint16_t>(words);
    step.result.count = std::min(step.result.count, step.data.count);
  }
  step.bytes = 4 * std::max<int>(step.data.count, 1);
  step.atomic = AtomicOf(instruction.name, step.bytes);
  return step.atomic != nullptr;
}

}  // namespace

bool LeavesValuesAlone(const MachineInstruction& instruction) {
  return IsFence(instruction.op) ||
         NameMatches(instruction.name, "*PREFETCH* S_DCACHE_* S_GL1_INV S_ATC_PROBE* DS_NOP");
}

std::optional<MemoryStep> DecodeMemory(const MachineInstruction& instruction, const Target& target) {
  const Operation& op = instruction.op;
  if (NameMatches(instruction.name, kNotRun) || instruction.Number(Field::kTfe) != 0) return std::nullopt;
  MemoryStep step;
  step.action = op.Has(Trait::kStore) ? MemoryAction::kStore : MemoryAction::kLoad;
  step.bytes = op.access_bytes;
  step.scalar_offset = op.Find(Role::kOffset);
  step.offset = op.immediate;
  step.constant_offset = static_cast<uint32_t>(instruction.Number(Field::kSoffset));
  const M0Base m0 = M0BaseOf(target, op);
  step.m0_bits = m0.added | m0.disputed;
  step.scales_offset = op.Has(Trait::kScalesOffset);
  step.result = op.Find(Role::kDestination);
  step.data = op.Find(Role::kData);
  step.half = HalfMoved(instruction);
  step.clears_other_half = target.has_ecc;
  step.extends_sign =
      op.Has(Trait::kSignExtends) || NameMatches(instruction.name, "DS_READ_I* *_LDS_SBYTE* *_LDS_SSHORT*");
  if (op.IsSmem()) DecodeScalarMemory(instruction, target, step);
  if (op.IsLds() && !DecodeLds(instruction, target, step)) return std::nullopt;
  if (op.IsVmem() && !DecodeVectorMemory(instruction, step)) return std::nullopt;
  if (op.Has(Trait::kAtomic)) return DecodeAtomic(instruction, step) ? std::optional(step) : std::nullopt;
  if (NameMatches(instruction.name, "*_TR*")) {
    step.transposition = TranspositionOf(target, instruction.name);
    if (!step.transposition) return std::nullopt;
  }
  if (!step.moves_lanes() && !op.traits.HasAny({Trait::kLoad, Trait::kStore})) return std::nullopt;
  return step;
}

}  // namespace wavecnt::inline emulator
