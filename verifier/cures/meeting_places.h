// Where a new barrier would be reached by every wave of a workgroup, equally often.
#pragma once

#include <compare>
#include <optional>
#include <set>
#include <vector>

#include "verifier/cures/code_copies.h"

namespace wavecnt::inline verifier {

// Where a barrier is written. It then runs in each call of that function, and each expansion of that macro.
struct BarrierPlace {
  uint32_t instruction = 0;
  bool is_after = false;

  auto operator<=>(const BarrierPlace&) const = default;
};

class MeetingPlaces {
 public:
  // In the order of how much they rule out.
  enum class Company : uint8_t {
    kAll,
    kCopies,    // Other waves are in other code, which runs in step with this.
    kSome,      // Waves may skip it.
    kUnpaired,  // Waves may have passed different numbers of barriers.
  };
  struct Standing {
    Company company = Company::kAll;
    uint32_t branch = kNowhere;  // The instruction that has parted the waves.
    uint32_t fork = kNowhere;    // Its block.
  };

  explicit MeetingPlaces(const PointGraph& graph);

  const Standing& StandingOf(CodePoint point) const { return standings_[graph_.BlockOf(point)]; }
  const PointState& StateAt(CodePoint point) const { return agreement_.points[point]; }
  const CodeCopies& copies() const { return copies_; }
  // Each barrier that a branch may let some waves skip, with that branch.
  const std::vector<std::pair<CodePoint, uint32_t>>& skippable() const { return skippable_; }

  // Whether a barrier may stand there, if it has its partners.
  bool IsPlace(CodePoint point) const;
  BarrierPlace PlaceOf(CodePoint point) const;
  std::vector<CodePoint> PointsOf(BarrierPlace place) const;
  // The place of the point and those of its partners. Nothing if not all waves would meet.
  std::optional<std::set<BarrierPlace>> WithPartners(CodePoint point) const;
  // Between two points in the ways of one branch, as way_cuts.h finds them.
  std::optional<std::set<BarrierPlace>> AcrossWays(CodePoint from, CodePoint to) const;
  bool AllMeetAt(const std::set<BarrierPlace>& places) const;

 private:
  void FindWhatIsAhead();
  bool OnlyLetsWavesLeave(uint32_t fork, const BranchArms& arms) const;
  void AddFork(uint32_t fork);
  void AddSkippable(const std::vector<uint32_t>& blocks, uint32_t branch);
  void Mark(uint32_t block, Standing standing);

  const PointGraph& graph_;
  WaveAgreement agreement_;
  CodeCopies copies_;
  std::vector<bool> is_lds_ahead_;  // These three by block.
  std::vector<bool> is_store_ahead_;
  std::vector<Standing> standings_;
  std::vector<std::pair<CodePoint, uint32_t>> skippable_;
};

}  // namespace wavecnt::inline verifier
