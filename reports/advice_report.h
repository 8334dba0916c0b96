// A change to a kernel or its launch, and what the simulator says that it gains.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/place.h"

namespace wavecnt::inline reports {

enum class AdviceKind : uint8_t { kSpills, kOccupancy, kBankConflict, kCoalescing, kWaits, kFence, kTail, kAlignment };

inline std::string_view AdviceKindName(AdviceKind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"spills", "occupancy", "bank-conflict", "coalescing", "waits", "fence", "tail", "alignment"});
  return kNames[Index(kind)];
}

struct AdviceReport {
  AdviceKind kind = AdviceKind::kSpills;
  std::string message;
  double gain_percent = 0;               // Of the time. It is negative for a change that loses.
  std::vector<Place> places = {};        // The costliest first,
  std::vector<SourceLine> sources = {};  // ... and the user's lines that they were compiled from, each once.
};

}  // namespace wavecnt::inline reports
