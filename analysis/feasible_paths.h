// Drops the paths that cannot run because of what earlier branches, constants or annotations say of a scalar value,
// or because no wave of the workgroup takes them.
//
//   s_cmp_eq_u32 s4, 0
//   s_cbranch_scc1 .La        skips a load
//   ...
//   s_cmp_eq_u32 s4, 0
//   s_cbranch_scc1 .Lb        skips its wait; no wave skips the wait and not the load
//
// Each block is copied for each state of knowledge that reaches it, so the checks need no notion of a value. A block
// has a bounded number of copies. Past that, what will be tested last is forgotten first, which only adds paths.
#pragma once

#include <optional>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Nothing if every path can run, as far as this can tell.
std::optional<Function> FeasiblePaths(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
