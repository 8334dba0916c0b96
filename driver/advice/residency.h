// How many workgroups a unit would hold if the kernel needed other amounts of registers or LDS.
#pragma once

#include <string>

#include "sim/launch.h"
#include "sim/what_if.h"

namespace wavecnt::inline driver {

struct KernelNeeds {
  int vgprs = 0;
  int sgprs = 0;
  int lds_bytes = 0;  // With the launch's.
};

class Residency {
 public:
  Residency(const Program& program, const Function& function, const Timing& timing, const SimulationOptions& options);

  // Whether the kernel's needs decide it. They do not with --waves, or with no descriptor.
  bool follows_needs() const { return follows_needs_; }
  const KernelNeeds& needs() const { return needs_; }
  int64_t group_waves() const { return std::max<int64_t>(launch_.group_waves, 1); }
  const WorkgroupShape& shape() const { return launch_.shape; }
  int64_t simds() const { return launch_.unit_simds; }
  int64_t workgroups() const { return std::ssize(launch_.waves) / group_waves(); }

  // 0 if not even one fits.
  int64_t WorkgroupsWith(const KernelNeeds& needs) const;
  // Lets a trial hold only as many as fit with these needs. Returns a sentence that says so, or nothing if all do.
  std::string Limit(const KernelNeeds& needs, WhatIf& what_if) const;

 private:
  const Program& program_;
  const Timing& timing_;
  bool follows_needs_;
  Launch launch_;
  KernelNeeds needs_;
};

}  // namespace wavecnt::inline driver
