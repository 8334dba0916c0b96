// The path that a wave took in the emulator.
#pragma once

#include "sim/paths/path.h"
#include "sim/paths/recording.h"

namespace wavecnt::inline sim {

class RecordedPath : public Path {
 public:
  RecordedPath(const PathContext& context, const WaveIdentity& place);

  uint32_t Next() override;

 private:
  uint32_t After(uint32_t at);
  // Null unless the wave's next move is of this instruction.
  const RecordedMove* TakeMoveOf(uint32_t at);
  uint32_t InProgram(uint32_t recorded) const;

  PathContext context_;
  WaveIdentity place_;
  std::shared_ptr<const RecordedWorkgroup> workgroup_;
  std::span<const RecordedMove> moves_;  // That are still to come.
  std::span<const Access> accesses_;
  uint32_t current_ = kNowhere;
  bool has_started_ = false;
};

}  // namespace wavecnt::inline sim
