// What changed between two versions of a kernel.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "traces/kernel_report.h"

namespace wavecnt {

struct Change {
  std::string name;
  double before = 0;
  double after = 0;
};

struct Comparison {
  std::string name;
  std::string other_path;
  Change cycles;
  Change instructions;
  std::vector<Change> stalls;  // The largest change first.
  std::vector<Change> loops;   // In cycles per iteration.
  std::vector<Change> lines;   // In stall cycles, by the instruction's text, since line numbers shift.
};

// Kernels are paired by name, or with each other if there is one of each.
std::vector<Comparison> Compare(const std::vector<KernelReport>& before, const std::vector<KernelReport>& after);

}  // namespace wavecnt
