// The commands, once their flags have been read.
#pragma once

#include <string>
#include <vector>

#include "cli/limits.h"
#include "driver/options.h"
#include "driver/outcome.h"

namespace wavecnt::inline cli {

// What only the program has: files to read and write, and limits that set its exit code.
struct Files {
  std::vector<std::string> inputs;
  std::string output = "-";
  bool in_place = false;
  bool diff = false;
  std::string baseline;
  std::string model;
  std::string replay;
  std::string issue_log;
  std::string compare;
};

Exit RunVerify(const Files& files, Options options);
Exit RunFix(const Files& files, Options options);
Exit RunDisassemble(const Files& files, Options options);
Exit RunDiff(const Files& files, const Limits& limits, Options options);
Exit RunCalibrate(const Files& files, Options options);
Exit RunSimulate(const Files& files, const Limits& limits, Options options);

}  // namespace wavecnt::inline cli
