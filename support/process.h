// Runs another program to its end.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavecnt::inline support {

struct ProcessResult {
  int status = 0;  // Negative if a signal ended it.
  std::string output;
  std::string errors;
};

// The first argument is the program's path. Its streams are files in memory, so an interrupted run leaves nothing
// behind. Throws std::system_error.
ProcessResult RunProcess(std::vector<std::string> arguments, std::string_view input);

}  // namespace wavecnt::inline support
