// Most errata that come to light are about what follows a matrix, transcendental or permuting instruction, or one
// that changes the wave's state. Padding there may be for one that has no rule yet.
#pragma once

#include <set>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

bool CastsShadow(const Operation& op);

// The nops of the function that closely follow such an instruction, on some path.
std::set<uint32_t> NopsInShadows(const Program& program, const Function& function);

}  // namespace wavecnt::inline verifier
