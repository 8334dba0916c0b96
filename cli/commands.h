// The three commands, once their flags have been read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/outcome.h"
#include "driver/wavecnt.h"

namespace wavecnt {

struct CommonFlags {
  InputOptions input;
  std::string output = "-";
  std::string format = "text";
  bool colour = false;
};

struct VerifyFlags {
  std::vector<std::string> paths;
  Rules rules;
  Severity fail_on = Severity::kError;
  std::string sort = "line";
  std::string baseline;
  std::string write_baseline;
  unsigned jobs = 0;  // 0 for one on each core.
};

struct FixFlags {
  std::string path;
  Rules rules;
  bool in_place = false;
  bool diff = false;
};

struct SimulateFlags {
  std::string path;
  SimulationOptions options;
  std::string model;
  std::string replay;
  std::string issue_log;
  std::string compare;
  std::optional<int64_t> max_cycles;
  std::optional<double> max_slowdown;  // In percent.
  bool all_lines = false;
};

Exit RunVerify(const CommonFlags& common, const VerifyFlags& flags);
Exit RunFix(const CommonFlags& common, const FixFlags& flags);
Exit RunSimulate(const CommonFlags& common, const SimulateFlags& flags);

}  // namespace wavecnt
