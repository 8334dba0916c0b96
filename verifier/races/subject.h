// One kernel with all that it calls, as the searches for races see it: which of its instructions they watch.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "analysis/loops.h"
#include "lanes/dispatch.h"
#include "lanes/footprints.h"
#include "lanes/slice.h"
#include "models/queues.h"

namespace wavecnt::inline verifier {

class RaceSubject {
 public:
  RaceSubject(const Program& program, const Function& function);
  RaceSubject(const RaceSubject&) = delete;
  RaceSubject& operator=(const RaceSubject&) = delete;

  const Program& program() const { return program_; }
  const Function& function() const { return function_; }
  const QueueModel& queues() const { return queues_; }
  int64_t instructions() const { return instructions_; }
  const std::vector<uint32_t>& accesses() const { return accesses_; }  // In order, each once.
  bool has_flat_accesses() const { return makes_flat_addresses_; }
  bool has_direct_loads() const { return has_direct_loads_; }
  bool has_split_barriers() const { return has_split_barriers_; }
  bool has_named_barriers() const { return has_named_barriers_; }
  bool is_on_one_unit() const { return function_.descriptor && !function_.descriptor->workgroup_processor_mode; }
  // These two are the first such instruction, or kNowhere. The first is a flat access that is not among the accesses,
  // though nothing shows that it cannot reach LDS.
  uint32_t doubtful_flat_access() const { return doubtful_flat_access_; }
  uint32_t way_out_of_sight() const { return way_out_of_sight_; }

  bool IsAccess(const Operation& op) const {
    if (op.events.Has(Event::kFlatLds)) return makes_flat_addresses_;
    if (!op.IsMemory())
      return op.traits.HasAny({Trait::kReadsLdsDirect, Trait::kInterpolate}) || op.unit == Unit::kParamLoad;
    return !op.events.empty() && (op.Has(Trait::kTouchesLds) || IsDirect(op) || op.Is(Special::kAsyncBarrierArrive));
  }
  // Whether the graph does not show what runs with this instruction of the block, or after it.
  bool LeadsOutOfSight(const Block& block, uint32_t at) const;

  // For each block, the first instruction that no access, barrier or unseen code can follow; kNowhere if there is none.
  const std::vector<uint32_t>& QuietFrom() const;
  // For each block, whether it or one after it has a barrier, or may do more to LDS than read it with ds_*.
  std::vector<bool> BlocksBeforeWrites() const;
  const LoopNest& Loops() const;
  // What orders the accesses, for as long as one can follow. `stores` are those whose data is wanted too.
  LaneSlice& Slice(const std::set<uint32_t>& stores = {}) const;

 private:
  void FindFlatAddresses();
  std::vector<uint32_t> FindQuietPlaces() const;
  bool IsLandmark(const Block& block, uint32_t at) const;
  bool Moves(const Operation& op, Counters counters) const;

  const Program& program_;
  std::optional<Function> with_callees_;
  const Function& function_;
  QueueModel queues_;
  int64_t instructions_ = 0;
  std::vector<uint32_t> accesses_;
  bool makes_flat_addresses_ = false;
  bool has_direct_loads_ = false;
  bool has_split_barriers_ = false;
  bool has_named_barriers_ = false;
  uint32_t doubtful_flat_access_ = kNowhere;
  uint32_t way_out_of_sight_ = kNowhere;
  // The searches share these, which are worked out when the first asks.
  mutable std::vector<uint32_t> quiet_from_;
  mutable std::optional<LoopNest> loops_;
  mutable std::map<std::set<uint32_t>, LaneSlice> slices_;
};

inline bool IsBarrier(const Operation& op) {
  using enum Special;
  return EnumSet<Special>{kBarrier, kBarrierSignal, kBarrierWait, kBarrierInit, kBarrierJoin, kBarrierLeave}.Has(
      op.special);
}

}  // namespace wavecnt::inline verifier
