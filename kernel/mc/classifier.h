// Turns one of LLVM's instructions, parsed or disassembled, into an Operation.
#pragma once

#include <absl/container/node_hash_map.h>
#include <llvm/MC/MCInst.h>

#include "kernel/mc/opcode_table.h"
#include "kernel/mc/operands.h"

namespace wavecnt::inline kernel {

class Classifier {
 public:
  explicit Classifier(const Target& target) : target_(target) {}

  // `size` is in bytes. The unit is kUnknown if the instruction has no class.
  // `operand_places`, if it is given, is told where each of LLVM's operands has gone.
  Operation Classify(const llvm::MCInst& inst, int size, OperandIndices* operand_places = nullptr);

 private:
  Target target_;
  absl::node_hash_map<unsigned, OpcodeInfo> opcodes_;
};

}  // namespace wavecnt::inline kernel
