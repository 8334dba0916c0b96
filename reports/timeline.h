// What each wave did and when, as plain data of a bounded size.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline reports {

// An issue or a stall. It begins where the one before it ends.
struct Slice {
  int64_t cycles = 0;
  uint32_t line = 0;            // An index into the kernel's lines.
  uint32_t awaited = kNowhere;  // Likewise.
  uint8_t activity = 0;         // An index into the timeline's activities.
};

// From its issue until it leaves its counter.
struct Flight {
  int64_t begin = 0;
  int64_t end = 0;
  uint8_t activity = 0;  // That of a stall on its counter.
};

struct WaveTrack {
  uint32_t wave = 0;
  int64_t start = 0;
  // The first `exact` are as they happened. The rest are sums: each window has one slice for each of its activities,
  // which names the line that had the longest stretch of it.
  std::vector<Slice> slices = {};
  size_t exact = 0;
  std::vector<Flight> flights = {};  // Those that began during the exact slices.
};

struct Timeline {
  static constexpr uint8_t kIssue = 0;

  std::vector<std::string> activities;  // "issue", then the causes of stalls.
  std::vector<WaveTrack> tracks;
  int64_t window = 0;              // In cycles.
  std::vector<std::string> notes;  // What was cut or summed, for the user.
};

}  // namespace wavecnt::inline reports
