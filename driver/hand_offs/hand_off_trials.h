// Runs a kernel on a few made-up launches of two workgroups, to see its waves meet in global memory.
//
// Flags and counters start at 0. A launch that is not the meant one can make accesses overlap that never would, so
// those that nothing orders count only if no other likely launch keeps them apart.
#pragma once

#include <set>
#include <vector>

#include "driver/hand_offs/hand_off_shape.h"
#include "driver/trials/trial_kernel.h"

namespace wavecnt::inline driver {

struct HandOffVerdict {
  std::vector<RunFault> faults;
  MadeUpLaunch launch;         // That shows them.
  std::set<uint32_t> decided;  // The signals that have been seen to order data, or to stay within a workgroup.
  std::set<uint32_t> handed;   // The writes whose data a flag has handed to another workgroup.
};

// Throws InputError if the kernel cannot be launched.
HandOffVerdict TryHandOffs(LoadedProgram& loaded, const TrialKernel& kernel, const HandOffShape& shape);

}  // namespace wavecnt::inline driver
