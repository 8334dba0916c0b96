#include "models/registers.h"

#include <fmt/core.h>

#include <string_view>

namespace wavecnt::inline models {
namespace {

std::string Numbered(std::string_view prefix, int first, int count) {
  return count == 1 ? fmt::format("{}{}", prefix, first) : fmt::format("{}[{}:{}]", prefix, first, first + count - 1);
}

std::string Pair(std::string_view name, RegisterRange range) {
  if (range.count > 1) return std::string(name);
  return fmt::format("{}_{}", name, range.first % 2 == 0 ? "lo" : "hi");
}

}  // namespace

std::string RegisterName(RegisterRange range) {
  const int first = range.first;
  if (first >= kAgpr0) return Numbered("a", first - kAgpr0, range.count);
  if (first >= kVgpr0) return Numbered("v", first - kVgpr0, range.count);
  if (first >= kTrapMemory) return Pair("tma", range);
  if (first >= kTrapBase) return Pair("tba", range);
  if (first >= kXnackMask) return Pair("xnack_mask", range);
  if (first >= kFlatScratch) return Pair("flat_scratch", range);
  if (first == kScc) return "scc";
  if (first >= kExec) return Pair("exec", range);
  if (first == kM0) return "m0";
  if (first >= kTtmp0) return Numbered("ttmp", first - kTtmp0, range.count);
  if (first >= kVcc) return Pair("vcc", range);
  return Numbered("s", first, range.count);
}

}  // namespace wavecnt::inline models
