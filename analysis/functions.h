// Finds a program's functions, tells kernels from callable ones, and lists the code that cannot be followed.
#pragma once

#include "kernel/program.h"

namespace wavecnt {

void BuildFunctions(Program& program);

}  // namespace wavecnt
