// Walks a wave through the code, and into its calls. At a conditional branch it asks a BranchPolicy.
#pragma once

#include "sim/paths/branch_policy.h"

namespace wavecnt::inline sim {

class WalkedPath : public Path {
 public:
  WalkedPath(const PathContext& context, const WaveIdentity& place)
      : program_(context.program), quiet_steps_(*context.quiet_steps), wave_(context, place), policy_(wave_, calls_) {}
  WalkedPath(const WalkedPath&) = delete;
  WalkedPath& operator=(const WalkedPath&) = delete;

  uint32_t Next() override;

 private:
  struct Move {
    uint32_t to = kNowhere;
    uint32_t from = kNowhere;  // After a return, the call.
  };

  uint32_t NextWithWork();
  // From kNowhere to the entry.
  Move MoveOn(uint32_t at);
  Move Return();
  uint32_t Target(uint32_t at) const;

  const Program& program_;
  const QuietSteps& quiet_steps_;
  FollowedWave wave_;
  std::vector<uint32_t> calls_;  // That have not returned.
  BranchPolicy policy_;
  uint32_t current_ = kNowhere;
  uint64_t jump_address_ = 0;  // Read before a call overwrites it.
};

}  // namespace wavecnt::inline sim
