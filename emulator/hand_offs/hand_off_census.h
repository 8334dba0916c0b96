// Which instructions of a run have met in global memory, by different waves. It tells a launch in which a hand-off was
// sound from one in which it never took place.
#pragma once

#include <map>

#include "analysis/missing_links.h"

namespace wavecnt::inline emulator {

class HandOffCensus {
 public:
  struct Meetings {
    bool as_flag = false;
    bool is_ordered = false;  // At least once, by barriers and flags.
    bool crosses_workgroups = false;
  };

  void Add(HandOffPair pair, const MissingLinks& links, bool is_flag) {
    Meetings& meetings = by_pair_[pair];
    meetings.as_flag = meetings.as_flag || is_flag;
    meetings.is_ordered = meetings.is_ordered || !links.missing.Has(Link::kOrder);
    meetings.crosses_workgroups = meetings.crosses_workgroups || links.crosses_workgroups;
  }
  const std::map<HandOffPair, Meetings>& by_pair() const { return by_pair_; }

 private:
  std::map<HandOffPair, Meetings> by_pair_;
};

}  // namespace wavecnt::inline emulator
