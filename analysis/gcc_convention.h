// Recognises code from GCC, which links through s[18:19] where LLVM links through s[30:31].
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Once the functions have their blocks. It sets the target's convention, and settles the calls and returns that use it.
void RecogniseGccConvention(Program& program);

}  // namespace wavecnt::inline analysis
