// Gathers a survey's LdsLeads. A write counts from when the survey first meets it, on whichever path.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "verifier/lds_leads.h"
#include "verifier/races/workgroup_state.h"

namespace wavecnt::inline verifier {

class LeadLog {
 public:
  LeadLog(const Dispatch& dispatch, const Footprints& footprints, const Target& target);

  void NoteAccess(const Touch& touch);
  void NoteUnknownAccess(AccessKind use);
  // The workgroup's barrier lets its waves go.
  void NoteRelease(const WorkgroupState& path);
  LdsLeads Take() && { return std::move(leads_); }

 private:
  // Bytes of LDS, a bit for each.
  class ByteSet {
   public:
    ByteSet(const Footprints& footprints, uint32_t size) : footprints_(footprints), words_(size / 64 + 1) {}

    void Add(ByteRange hull, uint32_t pattern);
    bool Covers(ByteRange hull, uint32_t pattern);

   private:
    bool Covers(ByteRange range) const;

    const Footprints& footprints_;
    std::vector<uint64_t> words_;
    absl::flat_hash_set<std::pair<int32_t, uint32_t>> covered_;  // The first byte, and the pattern.
  };

  uint32_t lds_bytes_;
  ByteSet may_be_written_;
  ByteSet written_;
  bool has_unknown_write_ = false;
  LdsLeads leads_;
};

}  // namespace wavecnt::inline verifier
