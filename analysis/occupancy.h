// How many waves of a kernel a compute unit holds at once.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "kernel/program.h"
#include "models/timing.h"

namespace wavecnt::inline analysis {

struct Occupancy {
  int64_t waves = 0;  // On all the SIMDs, in whole workgroups.
  std::string limit = "the wave slots";
  bool fits = true;  // If not even one workgroup does, `waves` is still that of one.
};

// One more than the highest that the function names, with its AGPRs where they share the file.
int VgprsUsed(const Program& program, const Function& function);

// The SIMDs that one of its workgroups may spread over.
int64_t SimdsOfWorkgroup(const Program& program, const Function& function, const Timing& timing);

// The descriptor's `lds_bytes` must count what the launch adds.
Occupancy OccupancyOf(const Program& program, const Function& function, const Descriptor& descriptor,
                      const Timing& timing, int64_t simds, int64_t group_waves);

// The most waves that any launch puts on one SIMD. Nothing is known of a function with no descriptor.
class WavesPerSimd {
 public:
  explicit WavesPerSimd(const Program& program);

  std::optional<int64_t> Of(const Function& function) const;

 private:
  const Program& program_;
  Timing timing_;
};

}  // namespace wavecnt::inline analysis
