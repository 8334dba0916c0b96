#include "driver/advice/residency.h"

#include <fmt/core.h>

#include "analysis/occupancy.h"
#include "kernel/metadata.h"

namespace wavecnt::inline driver {

Residency::Residency(const Program& program, const Function& function, const Timing& timing,
                     const SimulationOptions& options)
    : program_(program),
      timing_(timing),
      follows_needs_(function.descriptor && !options.waves),
      launch_(PlanLaunch(program, function, MetadataOf(program, function), timing, options)) {
  const Descriptor descriptor = function.descriptor.value_or(Descriptor());
  needs_ = {std::max(descriptor.vgprs, VgprsUsed(program, function)), descriptor.sgprs,
            descriptor.lds_bytes + launch_.dynamic_lds_bytes.value_or(0)};
}

int64_t Residency::WorkgroupsWith(const KernelNeeds& needs) const {
  Descriptor descriptor;
  descriptor.vgprs = needs.vgprs;
  descriptor.sgprs = needs.sgprs;
  descriptor.lds_bytes = needs.lds_bytes;
  // A function with no code names no registers, so the descriptor alone counts.
  const Occupancy occupancy = OccupancyOf(program_, Function(), descriptor, timing_, simds(), group_waves());
  return occupancy.fits ? occupancy.waves / group_waves() : 0;
}

std::string Residency::Limit(const KernelNeeds& needs, WhatIf& what_if) const {
  const int64_t fitting = WorkgroupsWith(needs);
  if (!follows_needs() || fitting == 0 || fitting >= workgroups()) return "";
  what_if.resident_workgroups = fitting;
  return fmt::format(" A unit then holds {} workgroup{}, not {}, which the gain allows for.", fitting,
                     fitting == 1 ? "" : "s", workgroups());
}

}  // namespace wavecnt::inline driver
