#include "emulator/checks/absent_lanes.h"

#include <fmt/core.h>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {

void DoubtAbsentLanes(const RunStep& step, const RegisterFile& registers, const Payload& moved, PayloadTwins& twins,
                      WorkgroupFaults& faults) {
  const MemoryStep& memory = *step.memory;
  const LaneSet exec = registers.exec();
  if (memory.action == MemoryAction::kSwizzleLanes || exec == 0 || !faults.Wants(Rule::kLaneRange)) return;
  const auto size = static_cast<uint32_t>(registers.lanes);
  const auto named_by = [&](size_t lane) {
    return (registers.vector(memory.lds_address)[lane] + static_cast<uint32_t>(memory.offset)) / 4;
  };
  bool are_all_absent = true;
  ForEachLane(exec, [&](size_t lane) { are_all_absent = are_all_absent && named_by(lane) / size == 1; });
  if (!are_all_absent) return;
  const size_t first = FirstLaneOf(exec);
  const DoubtId doubt = faults.Doubt(Rule::kLaneRange, step.at, 0, [size, first, named = named_by(first)] {
    return LoggedFault{{.message = fmt::format("every lane names one that a wave of {} lacks, as lane {} names lane {}",
                                               size, first, named)}};
  });
  ForEachLane(exec, [&](size_t lane) { twins.Blur(moved, lane, 0, sizeof(uint32_t), doubt, faults); });
}

}  // namespace wavecnt::inline emulator
