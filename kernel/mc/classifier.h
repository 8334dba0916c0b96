// Turns one of LLVM's instructions, parsed or disassembled, into an Operation.
#pragma once

#include <absl/container/node_hash_map.h>
#include <llvm/MC/MCInst.h>

#include "kernel/mc/opcode_table.h"

namespace wavecnt::inline kernel {

class Classifier {
 public:
  explicit Classifier(const Target& target) : target_(target) {}

  // `size` is in bytes. The unit is kUnknown if the instruction has no class.
  Operation Classify(const llvm::MCInst& inst, int size);

 private:
  Target target_;
  absl::node_hash_map<unsigned, OpcodeInfo> opcodes_;
};

}  // namespace wavecnt::inline kernel
