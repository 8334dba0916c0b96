// Finds a program's functions, tells kernels from callable ones, and lists the code that cannot be followed.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Marks the entries that symbols and annotations declare, and which of them the code before runs on into.
void DeclareFunctions(Program& program);
// Once the transfers are known.
void BuildFunctions(Program& program);

// Where firmware that preloads a kernel's arguments enters it. Nothing unless the function starts with a header for
// other firmware.
std::optional<uint64_t> EndOfPreloadHeader(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
