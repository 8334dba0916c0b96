// The faults of hand-offs that the code's shape shows, with no launch.
#pragma once

#include <set>
#include <vector>

#include "driver/hand_offs/hand_off_shape.h"
#include "emulator/run_kernel.h"

namespace wavecnt::inline driver {

struct ShapeOfKernel {
  const Program& program;
  const Function& kernel;
  const Steering& steering;
  const HandOffShape& shape;
  SignalReads& reads;
};

// A poll that can hit a cached value is sure to be at fault if the kernel never writes its flag, since another compute
// unit must then. All else is conditional. `decided` are the signals that a run has seen at work.
std::vector<RunFault> FindShapeFaults(const ShapeOfKernel& subject, const std::set<uint32_t>& decided);

// Of code with no descriptor, in which one pointer cannot be told from another.
std::vector<RunFault> FindStalePollsInFragment(const Program& program, const Function& function, SignalReads& reads);

}  // namespace wavecnt::inline driver
