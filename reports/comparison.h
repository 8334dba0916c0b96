// What changed in the time of a kernel, from one version to another.
#pragma once

#include <string>
#include <vector>

#include "reports/diff/alignment.h"
#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

struct Change {
  std::string name;
  double before = 0;
  double after = 0;
  // Of a line or a loop. It has none in a version that lacks it.
  std::optional<Place> before_place = {};
  std::optional<Place> after_place = {};
  std::string after_name = {};

  bool is_gone() const { return before_place && !after_place; }
  bool is_new() const { return after_place && !before_place; }
};

// Why two times may not be of the same work.
struct Caveat {
  std::string_view difference;  // "other loops"
  std::string text;
};

struct Comparison {
  size_t kernel = 0;  // Its index among the runs that `simulate` reports.
  std::string name;
  bool own_stopped = false;    // The run before was cut short, so it takes longer than `cycles` says.
  bool other_stopped = false;  // The same of the run after.
  std::string fault;           // Why the time after means nothing, as "does not end"; or empty.
  std::string own_fault;       // The same of the time before.
  std::vector<Caveat> caveats;

  Change cycles;
  std::optional<Change> microseconds;            // Of a launch.
  std::optional<Change> cycles_for_equal_waves;  // Without a launch, where a unit holds more waves of one version.
  Change instructions;
  std::vector<Change> stalls;  // The largest change first.
  std::vector<Change> loops;   // In cycles per iteration.
  std::vector<Change> lines;   // In stall cycles.

  // What verdicts and --max-slowdown go by.
  Change time() const { return microseconds.value_or(cycles_for_equal_waves.value_or(cycles)); }
  bool has_fault() const { return !fault.empty() || !own_fault.empty(); }
  bool is_sound() const { return !has_fault() && caveats.empty(); }
};

// `alignment` is of the two outlines.
Comparison Compare(const KernelReport& before, const KernelReport& after, const Alignment& alignment);

// "+2.5%", "new" or "gone".
std::string RelativeChange(const Change& change);
// "takes 2.5% more time", or "takes the same time".
std::string SpeedVerdict(const Change& time);

}  // namespace wavecnt::inline reports
