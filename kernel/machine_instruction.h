// All the fields of one instruction, for running it. An Operation keeps only what the checks need.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/fields.h"
#include "models/operation.h"

namespace wavecnt::inline kernel {

struct MachineOperand {
  enum class Kind : uint8_t {
    kRegisters,
    kNumber,   // A constant, as the bits that the opcode's type gives it; or a modifier, an offset or a selector.
    kNull,     // It reads as 0, and a result for it is dropped.
    kSpecial,  // src_shared_base, src_vccz, lds_direct and the like.
  };

  Field field = Field::kUnnamed;
  Kind kind = Kind::kNull;
  bool is_result = false;
  bool is_value = false;  // A register could stand here, so it is no modifier.
  Half half = Half::kBoth;
  Bank bank = Bank::kNone;
  RegisterRange registers = {};  // A lane mask is cut to the wave's size.
  int64_t number = 0;
  std::string_view special = {};  // LLVM's name, as "SRC_SHARED_BASE" or "SRC_SHARED_BASE_LO".
};

struct MachineInstruction {
  std::string_view whole_name;  // LLVM's, as "V_FMAC_F16_t16_e64_dpp_gfx11".
  std::string name;             // Without its suffixes: "V_FMAC_F16". It is the same on every generation.
  Operation op;
  std::vector<MachineOperand> operands;  // In LLVM's order: results first, and each source after its modifiers.

  // Null if it has no such field.
  const MachineOperand* Find(Field field) const;
  int64_t Number(Field field, int64_t otherwise = 0) const;
};

// Only one thread may use it at a time.
class InstructionDecoder {
 public:
  InstructionDecoder(const Target& target, std::string_view features);
  ~InstructionDecoder();

  // The instruction that opens `bytes`, if there is one.
  std::optional<MachineInstruction> Decode(std::string_view bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wavecnt::inline kernel
