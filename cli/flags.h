// Reads the command line and runs the command.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace wavecnt {

Exit RunCommandLine(std::vector<std::string> arguments);

}  // namespace wavecnt
