#include "kernel/machine_instruction.h"

#include <algorithm>

#include "kernel/mc/classifier.h"
#include "kernel/mc/disassembler.h"
#include "kernel/mc/private_layout.h"
#include "kernel/mc/recipes.h"

namespace wavecnt::inline kernel {
namespace {

MachineOperand OperandAt(const llvm::MCInst& inst, unsigned index, const Operand* classified) {
  using enum MachineOperand::Kind;
  const llvm::MCInstrDesc& desc = LlvmTables::Get().instructions->get(inst.getOpcode());
  MachineOperand operand = {.field = FieldAt(inst.getOpcode(), index),
                            .is_result = index < desc.getNumDefs(),
                            .is_value = desc.operands()[index].RegClass >= 0};
  if (const std::optional<int64_t> number = NumberAt(inst, index)) {
    operand.kind = kNumber;
    operand.number = *number;
    return operand;
  }
  const bool is_register =
      index < inst.getNumOperands() && inst.getOperand(index).isReg() && inst.getOperand(index).getReg().isValid();
  const std::string_view name =
      is_register ? LlvmTables::Get().registers->getName(inst.getOperand(index).getReg()) : "";
  if ((name.starts_with("SRC_") && !name.starts_with("SRC_SCC")) || name == "LDS_DIRECT") {
    operand.kind = kSpecial;
    operand.special = name;
  } else if (classified != nullptr) {
    operand.kind = kRegisters;
    operand.registers = classified->registers;
    operand.half = classified->half;
    operand.bank = classified->bank;
  }
  return operand;
}

}  // namespace

const MachineOperand* MachineInstruction::Find(Field field) const {
  const auto found = std::ranges::find(operands, field, &MachineOperand::field);
  return found == operands.end() ? nullptr : &*found;
}

int64_t MachineInstruction::Number(Field field, int64_t otherwise) const {
  const MachineOperand* operand = Find(field);
  return operand != nullptr && operand->kind == MachineOperand::Kind::kNumber ? operand->number : otherwise;
}

struct InstructionDecoder::State {
  State(const Target& target, std::string_view features) : disassembler(target, features), classifier(target) {}

  Disassembler disassembler;
  Classifier classifier;
};

InstructionDecoder::InstructionDecoder(const Target& target, std::string_view features)
    : state_(std::make_unique<State>(target, features)) {}

InstructionDecoder::~InstructionDecoder() = default;

std::optional<MachineInstruction> InstructionDecoder::Decode(std::string_view bytes) {
  llvm::MCInst inst;
  const size_t size = state_->disassembler.Decode(bytes, inst);
  if (size == 0) return std::nullopt;
  MachineInstruction decoded;
  OperandIndices places;
  decoded.op = state_->classifier.Classify(inst, static_cast<int>(size), &places);
  if (decoded.op.unit == Unit::kUnknown) return std::nullopt;
  decoded.whole_name = LlvmTables::Get().instructions->getName(inst.getOpcode());
  decoded.name = PlainName(decoded.whole_name);
  // A buffer atomic's operands are rearranged once they have their places, so they are looked up by role.
  const bool is_rearranged =
      decoded.op.Has(Trait::kAtomic) && !decoded.op.IsLds() && !decoded.op.Has(Trait::kFlatFormat);
  for (unsigned index = 0; index < places.size(); ++index) {
    const bool is_placed = !is_rearranged && places[index] < decoded.op.operands.size();
    decoded.operands.push_back(OperandAt(inst, index, is_placed ? &decoded.op.operands[places[index]] : nullptr));
  }
  return decoded;
}

}  // namespace wavecnt::inline kernel
