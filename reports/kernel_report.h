// What a run found, as plain data that outlives the program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/advice_report.h"
#include "reports/diff/outline.h"
#include "reports/place.h"
#include "reports/timeline.h"
#include "sim/listener.h"
#include "sim/run_options.h"

namespace wavecnt::inline reports {

// Cycles by the name of their cause.
using StallsByCause = std::map<std::string, int64_t>;

// RDNA's L1 has no bandwidth of its own in the model.
inline constexpr std::array kCountedLevels = {MemoryLevel::kL0, MemoryLevel::kL2, MemoryLevel::kMall,
                                              MemoryLevel::kDram};

struct LineReport {
  Place place;
  uint32_t instruction = 0;  // The first that ran there.
  std::string text;
  std::optional<Origin> origin;
  int64_t count = 0;
  int64_t stall_cycles = 0;
  int64_t bank_conflict_cycles = 0;
  BankCollision collision;
  std::optional<int64_t> measured_stall_cycles;  // From a trace,
  std::optional<uint64_t> traced_address;        // ... as is this, where no code object gives it.
  StallsByCause stalls;
  std::map<Place, int64_t> waited_for;  // Cycles, by the operation that ended the wait.
};

struct LoopReport {
  std::string label;
  Place place;
  int depth = 1;
  int64_t iterations = 0;
  double cycles_per_iteration = 0;
  uint32_t header = 0;
};

struct StaleReport {
  Place place;
  std::optional<Place> producer;  // None for the caller.
  std::string registers;
  bool written = false;
  int64_t count = 0;

  std::string Message() const {
    return registers + " is stale: it is " + (written ? "written" : "read") + " while " +
           (producer ? producer->Name() : "the caller's operation") + " is in flight";
  }
};

struct WarningReport {
  Place place;
  std::string message;
};

// What the GPU did, where a trace is replayed.
struct MeasuredReport {
  int64_t cycles = 0;
  int64_t wave_cycles = 0;  // From each wave's first instruction to its end.
  int64_t stall_cycles = 0;
  std::optional<double> clock_mhz;
  int engine = 0;
  int workgroups = 0;
};

struct KernelReport {
  std::string path;
  std::string name;
  std::string target;
  int waves = 0;
  int simds = 0;
  int64_t cycles = 0;
  int64_t instructions = 0;
  int64_t wave_cycles = 0;  // The issue cycles and the stalls add up to this.
  int64_t issue_cycles = 0;
  StallsByCause stalls;
  int64_t scratch_cycles = 0;     // Of the waves' time: at accesses to scratch, and waiting for them.
  std::vector<LineReport> lines;  // In the order of their places.
  std::vector<LoopReport> loops;
  std::vector<std::pair<std::string, double>> pipes;  // The share of the run for which each was busy.
  std::string bottleneck;
  std::vector<AdviceReport> advice;          // The largest gain first.
  std::vector<AdviceReport> futile_changes;  // They were tried, and gain next to nothing.
  std::optional<OccupancySummary> occupancy;
  std::optional<LaunchSummary> launch;
  std::optional<MeasuredReport> measured;
  std::vector<StaleReport> stale;
  std::vector<WarningReport> warnings;
  std::vector<std::string> assumptions;
  std::string stopped;
  bool met_unchecked = false;
  std::string failure;  // The error for a run that breaks --max-cycles.
  Timeline timeline;    // These two are empty unless they were asked for.
  Outline outline;

  // Why its time means nothing; empty if the run went well.
  std::string_view Fault(bool allows_unchecked) const {
    if (!stopped.empty()) return "does not end";
    if (!stale.empty()) return "reads a stale register";
    return met_unchecked && !allows_unchecked ? "meets code that cannot be followed" : "";
  }

  // What limits and comparisons go by. `cycles` is of the part of a launch that was run.
  int64_t whole_cycles() const { return launch ? launch->cycles : cycles; }
};

// As a share of the waves' time.
inline double Percent(int64_t cycles, const KernelReport& kernel) {
  return 100.0 * static_cast<double>(cycles) / static_cast<double>(std::max<int64_t>(kernel.wave_cycles, 1));
}

// The entries with the most cycles first.
template <typename Key>
std::vector<std::pair<Key, int64_t>> Ranked(const std::map<Key, int64_t>& cycles) {
  std::vector<std::pair<Key, int64_t>> ranked(cycles.begin(), cycles.end());
  std::ranges::stable_sort(ranked, std::greater<>(), &std::pair<Key, int64_t>::second);
  return ranked;
}

}  // namespace wavecnt::inline reports
