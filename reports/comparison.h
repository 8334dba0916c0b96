// What changed between two versions of a kernel.
#pragma once

#include <string>
#include <vector>

#include "reports/kernel_report.h"

namespace wavecnt {

struct Change {
  std::string name;
  double before = 0;
  double after = 0;
};

struct Comparison {
  size_t kernel = 0;  // Its index among the kernels before.
  std::string name;
  std::string target;
  std::string other_path;
  bool other_stopped = false;  // The run after was cut short, so it takes longer than `cycles` says.

  Change cycles;
  std::optional<Change> microseconds;  // Of a launch.
  Change instructions;
  std::vector<Change> stalls;  // The largest change first.
  std::vector<Change> loops;   // In cycles per iteration.
  std::vector<Change> lines;   // In stall cycles, by the instruction's text, since line numbers shift.
};

// Kernels are paired by name, on the same target where there is a choice, or with each other if there is one of each.
std::vector<Comparison> Compare(const std::vector<KernelReport>& before, const std::vector<KernelReport>& after);

}  // namespace wavecnt
