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

struct Comparison {
  size_t kernel = 0;  // Its index among the kernels before.
  std::string name;
  std::string target;
  std::string other_path;
  bool other_stopped = false;  // The run after was cut short, so it takes longer than `cycles` says.
  std::string fault;           // Why the time of that run means nothing, as "does not end"; or empty.
  std::string own_fault;       // The same of the run before.

  Change cycles;
  std::optional<Change> microseconds;  // Of a launch.
  Change instructions;
  std::vector<Change> stalls;  // The largest change first.
  std::vector<Change> loops;   // In cycles per iteration.
  std::vector<Change> lines;   // In stall cycles.
  std::vector<Change> edits;   // The same of the lines that are new or gone, or are padding that says something else.

  // Then what was guessed for one, such as a trip count, may not be the same work in the other.
  bool has_other_loops() const {
    return std::ranges::any_of(loops, [](const Change& loop) { return loop.is_gone() || loop.is_new(); });
  }
};

// `alignment` is of the two outlines.
Comparison Compare(const KernelReport& before, const KernelReport& after, const Alignment& alignment);

// Kernels are paired by name, on the same target where there is a choice, or with each other if there is one of each.
// They must have their outlines.
std::vector<Comparison> Compare(const std::vector<KernelReport>& before, const std::vector<KernelReport>& after);

// "+2.5%", "new" or "gone".
std::string RelativeChange(const Change& change);
// "takes 2.5% more time", or "takes the same time".
std::string SpeedVerdict(const Change& time);
// One sentence.
std::string Verdict(const Comparison& comparison);

}  // namespace wavecnt::inline reports
