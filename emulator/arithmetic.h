// An instruction that only makes registers from registers, decoded for running.
#pragma once

#include <memory>
#include <string_view>

#include "emulator/register_file.h"
#include "kernel/machine_instruction.h"

namespace wavecnt::inline emulator {

// Why a result may differ from the hardware's in its last bits.
enum class Inexactness : uint8_t {
  kNone,
  kTranscendental,  // The host's function stands for the hardware's approximation.
  kSumOrder,        // Of a matrix or dot product, whose inner order and rounding are not published.
  kStochastic,      // Which bits of its random word a conversion takes is not published in full.
};

class Arithmetic {
 public:
  virtual ~Arithmetic() = default;

  // It may touch only the registers among its operation's operands. Threads share it, so it keeps no state.
  virtual void Run(RegisterFile& registers) const = 0;

  bool crosses_lanes = false;  // A lane's result depends on other lanes, or EXEC does not decide which are written.
  bool fills_results = false;  // It writes all 32 bits of each result register, in each active lane.
  Inexactness inexactness = Inexactness::kNone;
};

// These two give null for what they cannot run exactly as the hardware does.

// A scalar or vector ALU instruction that does not change the flow or the wave's state. Register numbers already
// include any index, so that s_movrels and its kin are moves.
std::unique_ptr<Arithmetic> DecodeAlu(const MachineInstruction& instruction, const Target& target);
// MFMA, WMMA, and their sparse and scaled forms.
std::unique_ptr<Arithmetic> DecodeMatrix(const MachineInstruction& instruction, const Target& target);

}  // namespace wavecnt::inline emulator
