// Reads the command line and runs the command.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace wavecnt::inline cli {

Exit RunCommandLine(std::vector<std::string> arguments);

}  // namespace wavecnt::inline cli
