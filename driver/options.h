// What a job is asked to do. The command line and the library each fill this in, and add no logic of their own.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include "kernel/bytes.h"
#include "kernel/read.h"
#include "models/rules.h"
#include "sim/simulate.h"

namespace wavecnt {

struct Buffer {
  std::string path;  // For messages, and for finding includes.
  Bytes bytes;
};

struct Options {
  ReadOptions read;
  std::optional<std::string> kernels;  // A shell pattern.
  std::string format = "text";
  bool colour = false;

  Rules enabled;
  Rules disabled;
  bool perf = false;  // For a repair, that it also optimises.
  Severity fail_on = Severity::kError;
  bool sorts_by_cost = false;
  unsigned threads = 1;  // 0 for one on each core.
  std::optional<Buffer> baseline;
  std::string new_baseline;  // The path of one that is to record every finding.

  SimulationOptions run;
  std::optional<Buffer> model;
  std::optional<Buffer> replay;
  bool logs_issues = false;
  bool all_lines = false;

  Rules RulesToVerify() const;
  Rules RulesToFix() const;
};

// These take what a user has typed, and throw StatementError.
Rule RuleNamed(std::string_view name);
Severity FailingSeverityNamed(std::string_view name);

}  // namespace wavecnt
