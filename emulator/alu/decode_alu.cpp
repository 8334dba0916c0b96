#include "emulator/alu/decoders.h"

namespace wavecnt::inline emulator {
namespace {

class NoComputation final : public Arithmetic {
 public:
  void Run(RegisterFile& /*registers*/) const override {}
};

}  // namespace

std::unique_ptr<Arithmetic> DecodeAlu(const MachineInstruction& instruction, const Target& target) {
  const std::string_view name = instruction.name;
  const bool is_idle_in_wave32 = name == "V_PERMLANE64_B32" && target.wave_size == 32;
  if (name == "V_NOP" || name == "V_PIPEFLUSH" || name == "V_CLREXCP" || is_idle_in_wave32)
    return std::make_unique<NoComputation>();
  if (instruction.operands.empty()) return nullptr;
  for (const auto decode : {DecodeScalarInteger, DecodeByRow, DecodeLaneMove, DecodeNarrowConversion}) {
    if (std::unique_ptr<Arithmetic> computation = decode({instruction, target, name})) return computation;
  }
  return nullptr;
}

}  // namespace wavecnt::inline emulator
