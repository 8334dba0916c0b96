#include "sim/listener.h"

#include <array>

namespace wavecnt::inline sim {

std::string_view CauseName(Family family, Cause cause) {
  if (cause < Cause::kCounterFull) return CounterName(family, static_cast<Counter>(cause));
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"counter-full", "wait-alu", "valu-dependency", "salu-dependency", "valu-to-scalar", "valu-to-memory",
       "memory-source", "valu-busy", "trans-busy", "matrix-busy", "lds-busy", "memory-busy", "arbitration", "pipeline",
       "branch", "barrier", "nop", "sleep", "vgpr-bank"});
  static_assert(kNames.size() == kCauseCount - Index(Cause::kCounterFull));
  return kNames[Index(cause) - Index(Cause::kCounterFull)];
}

std::string_view PipeName(Pipe pipe) {
  static constexpr std::array<std::string_view, kPipeCount> kNames = {"valu", "trans", "matrix", "salu", "lds",
                                                                      "vmem", "smem",  "l2",     "mall", "dram"};
  return kNames[Index(pipe)];
}

}  // namespace wavecnt::inline sim
