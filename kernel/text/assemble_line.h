#pragma once

#include <string>

#include "models/operation.h"
#include "models/target.h"

namespace wavecnt::inline kernel {

// What one instruction with no symbol in it does. Throws StatementError.
Operation AssembleLine(const Target& target, const std::string& line);

}  // namespace wavecnt::inline kernel
