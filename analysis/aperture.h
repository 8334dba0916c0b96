// Whether code can learn where LDS lies among flat addresses, which it must do to make a flat address of LDS.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Whether it does so as compilers do: from a register, or by a scalar load at the aperture's offset.
bool ReadsAperture(const Program& program, const Function& function);

// False only for a kernel that does not, and uses the pointers that lead there only for loads at other fixed offsets.
bool MayLearnAperture(const Program& program, const Function& function);

// Before gfx9 all of memory is reached by flat_*, which is read as global by default. Whether that may be wrong here.
bool MayMistakeFlatForGlobal(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
