// One kernel, as the searches for races see it: which of its instructions they watch.
#pragma once

#include <set>
#include <vector>

#include "lanes/dispatch.h"
#include "lanes/footprints.h"
#include "lanes/slice.h"
#include "models/queues.h"

namespace wavecnt::inline verifier {

class RaceSubject {
 public:
  RaceSubject(const Program& program, const Function& function);

  const Program& program() const { return program_; }
  const Function& function() const { return function_; }
  const QueueModel& queues() const { return queues_; }
  const std::vector<uint32_t>& accesses() const { return accesses_; }  // In order, each once.
  bool has_flat_accesses() const { return makes_flat_addresses_; }
  bool has_split_barriers() const { return has_split_barriers_; }
  // Those that direct loads are counted on.
  Counters direct_counters() const { return direct_counters_; }

  bool IsAccess(const Operation& op) const {
    if (op.events.Has(Event::kFlatLds)) return makes_flat_addresses_;
    return !op.events.empty() && (op.Has(Trait::kTouchesLds) || IsDirect(op));
  }

  // What orders the accesses, for as long as one can follow. `stores` are those whose data is wanted too.
  LaneSlice SliceForRaces(const std::set<uint32_t>& stores = {}) const { return SliceOf(stores, false); }
  // Also all that a direct load could be in flight across.
  LaneSlice SliceForTuning() const { return SliceOf({}, true); }

 private:
  LaneSlice SliceOf(const std::set<uint32_t>& stores, bool is_for_tuning) const;
  bool IsLandmark(uint32_t at) const;
  std::vector<uint32_t> QuietFrom() const;
  bool Moves(const Operation& op, Counters counters) const;

  const Program& program_;
  const Function& function_;
  QueueModel queues_;
  std::vector<uint32_t> accesses_;
  bool makes_flat_addresses_ = false;
  bool has_split_barriers_ = false;
  Counters direct_counters_;
};

inline bool IsBarrier(const Operation& op) {
  using enum Special;
  return EnumSet<Special>{kBarrier, kBarrierSignal, kBarrierWait, kBarrierInit, kBarrierJoin, kBarrierLeave}.Has(
      op.special);
}
inline bool WritesMemory(const Operation& op) {
  return op.IsVmem() && op.traits.HasAny({Trait::kStore, Trait::kAtomic}) && !op.Has(Trait::kScratch);
}

}  // namespace wavecnt::inline verifier
