// What `run` says of a launch besides its findings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/launch_settings.h"

namespace wavecnt::inline reports {

// How a buffer differs from what the plain schedule leaves in it.
struct CorruptedBuffer {
  std::string buffer;
  uint64_t bytes = 0;
  uint64_t first_byte = 0;
  uint64_t size = 0;
};

struct SavedBuffer {
  std::string buffer;
  std::string path;
};

struct ExecutionReport {
  std::string kernel;
  GridPoint grid = {1, 1, 1};
  WorkgroupShape shape = {1, 1, 1};
  uint32_t dynamic_lds_bytes = 0;
  std::string schedule = "plain";  // Or "worst-case" or "seeded".
  std::optional<uint64_t> seed;
  bool is_checked = true;
  bool is_finished = true;
  uint64_t workgroups = 0;
  uint64_t instructions = 0;
  std::vector<std::string> defaults;  // A sentence for each part of the launch that nothing stated.
  std::vector<std::string> zero_arguments;
  std::vector<std::string> null_pointers;
  std::vector<std::string> inexact;  // Of "transcendental", "sum-order" and "stochastic".
  std::vector<CorruptedBuffer> corruptions;
  std::vector<SavedBuffer> saved;
};

struct FindingCounts {
  size_t errors = 0;
  size_t warnings = 0;
  size_t unchecked = 0;
};

// The lines that end the text report.
std::string ExecutionText(const ExecutionReport& run, std::string_view target, const FindingCounts& counts);

}  // namespace wavecnt::inline reports
