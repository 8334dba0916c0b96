#include "sim/listener.h"

#include <array>

namespace wavecnt {

std::string_view CauseName(Family family, Cause cause) {
  if (cause < Cause::kCounterFull) return CounterName(family, static_cast<Counter>(cause));
  static constexpr std::array<std::string_view, kCauseCount - Index(Cause::kCounterFull)> kNames = {"counter-full",
                                                                                                    "wait-alu",
                                                                                                    "valu-dependency",
                                                                                                    "salu-dependency",
                                                                                                    "valu-to-scalar",
                                                                                                    "valu-to-memory",
                                                                                                    "memory-source",
                                                                                                    "valu-busy",
                                                                                                    "trans-busy",
                                                                                                    "matrix-busy",
                                                                                                    "lds-busy",
                                                                                                    "memory-busy",
                                                                                                    "arbitration",
                                                                                                    "pipeline",
                                                                                                    "branch",
                                                                                                    "barrier",
                                                                                                    "nop",
                                                                                                    "sleep"};
  static_assert(!kNames.back().empty());
  return kNames[Index(cause) - Index(Cause::kCounterFull)];
}

std::string_view PipeName(Pipe pipe) {
  static constexpr std::array<std::string_view, kPipeCount> kNames = {"valu", "trans", "matrix", "salu",
                                                                      "lds",  "vmem",  "smem"};
  return kNames[Index(pipe)];
}

}  // namespace wavecnt
