// The commands, once their flags have been read.
#pragma once

#include <string>
#include <vector>

#include "driver/options.h"
#include "driver/outcome.h"

namespace wavecnt::inline cli {

// What only the program has: files to read and write.
struct Files {
  std::vector<std::string> inputs;
  std::string output = "-";
  bool in_place = false;
  bool diff = false;
  std::string issue_log;
  std::string compare;
  std::vector<std::string> option_inputs;  // Those that options name.
};

Exit RunVerify(const Files& files, Options options);
Exit RunFix(const Files& files, Options options);
Exit RunDisassemble(const Files& files, Options options);
Exit RunDiff(const Files& files, Options options);
Exit RunListKernels(const Files& files, Options options);
Exit RunCalibrate(const Files& files, Options options);
Exit RunOnData(const Files& files, Options options);
Exit RunSimulate(const Files& files, Options options);

}  // namespace wavecnt::inline cli
