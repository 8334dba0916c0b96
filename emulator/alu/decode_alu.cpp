#include <absl/strings/ascii.h>

#include "emulator/alu/decoders.h"

namespace wavecnt::inline emulator {
namespace {

class NoComputation final : public Arithmetic {
 public:
  void Run(RegisterFile& /*registers*/) const override {}
};

// Some of LLVM's names are two run together, as V_CVT_F16_FP8V_CVT_F16_FP8 is.
std::string_view FirstOfDoubledName(std::string_view name) {
  for (size_t at = name.find("V_", 1); at != std::string_view::npos; at = name.find("V_", at + 1)) {
    if (absl::ascii_isdigit(static_cast<unsigned char>(name[at - 1]))) return name.substr(0, at);
  }
  return name;
}

}  // namespace

std::unique_ptr<Arithmetic> DecodeAlu(const MachineInstruction& instruction, const Target& target) {
  const std::string_view name = FirstOfDoubledName(instruction.name);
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
