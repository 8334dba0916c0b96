// The trial runs the same code with one more wave on each SIMD, or one more workgroup if that is more.
#include <fmt/format.h>

#include "analysis/occupancy.h"
#include "driver/advice/advisers.h"

namespace wavecnt::inline driver {
namespace {

// More waves seldom keep a pipe busy for all of the time.
constexpr double kLeastRoomForWaves = 2 * kLeastRoom;
// A kernel that must give up more of its registers than this is another kernel.
constexpr double kLargestRegisterCut = 1.0 / 3;
// A descriptor may have this many more than the code names, and waste none.
constexpr int kVgprsOfRounding = 16;

// The most of one resource with which so many workgroups fit, if nothing else limits them.
int MostThatFits(const Residency& residency, int KernelNeeds::* resource, int64_t workgroups) {
  int fits = 0;
  for (int too_much = residency.needs().*resource + 1; fits + 1 < too_much;) {
    KernelNeeds needs;
    needs.*resource = (fits + too_much) / 2;
    (residency.WorkgroupsWith(needs) >= workgroups ? fits : too_much) = needs.*resource;
  }
  return fits;
}

}  // namespace

std::optional<AdviceReport> AdviseOnOccupancy(const Study& study) {
  const KernelReport& report = study.report;
  if ((report.launch && report.launch->rounds <= 1) || study.RoomLeftBy(kEveryPipe) < kLeastRoomForWaves)
    return std::nullopt;
  const Residency& residency = study.residency();
  const int64_t wanted = residency.workgroups() + std::max<int64_t>(1, residency.simds() / residency.group_waves());
  if (!residency.follows_needs() || residency.WorkgroupsWith({}) < wanted) return std::nullopt;

  KernelNeeds now = residency.needs();
  const KernelNeeds less = {MostThatFits(residency, &KernelNeeds::vgprs, wanted),
                            MostThatFits(residency, &KernelNeeds::sgprs, wanted),
                            MostThatFits(residency, &KernelNeeds::lds_bytes, wanted)};
  // Where LDS is the limit, LLVM declares as many VGPRs as give the same occupancy, and fewer once there is less LDS.
  const int named_vgprs = VgprsUsed(study.program, study.function());
  if (less.lds_bytes < now.lds_bytes && named_vgprs <= less.vgprs && now.vgprs == less.vgprs + 1)
    now.vgprs = less.vgprs;
  const bool already_spills = less.vgprs < now.vgprs && report.scratch_cycles > 0;
  if (already_spills || named_vgprs - less.vgprs > kLargestRegisterCut * named_vgprs) return std::nullopt;

  std::vector<std::string> cuts;
  for (const auto& [resource, name] : {std::pair(&KernelNeeds::vgprs, "VGPRs"), std::pair(&KernelNeeds::sgprs, "SGPRs"),
                                       std::pair(&KernelNeeds::lds_bytes, "bytes of LDS")}) {
    if (less.*resource < now.*resource)
      cuts.push_back(fmt::format("{} {}, {} fewer than now", less.*resource, name, now.*resource - less.*resource));
  }
  if (cuts.empty()) return std::nullopt;

  const int64_t workgroups = residency.WorkgroupsWith(less);
  const auto on_simd = [&](int64_t groups) {
    return static_cast<double>(groups * residency.group_waves()) / static_cast<double>(residency.simds());
  };
  std::string message = fmt::format("Use at most {}. A SIMD then holds {:g} waves, not {:g}.",
                                    fmt::join(cuts, ", and "), on_simd(workgroups), on_simd(residency.workgroups()));
  if (less.vgprs < now.vgprs && named_vgprs + kVgprsOfRounding < now.vgprs)
    message += fmt::format(" The descriptor asks for {} VGPRs, and the code names {}.", now.vgprs, named_vgprs);
  return study.Advised(AdviceKind::kOccupancy, std::move(message), study.GainOf({.resident_workgroups = workgroups}),
                       {});
}

}  // namespace wavecnt::inline driver
