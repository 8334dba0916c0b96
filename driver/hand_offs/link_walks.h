// Finds, from the code alone, the links that are missing between some data and a flag.
//
// Which paths can run is not known, so a link counts as missing only if every path lacks it.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "analysis/missing_links.h"

namespace wavecnt::inline driver {

class LinkWalks {
 public:
  // `signalling` are the flags and the reads that may see one.
  LinkWalks(const Program& program, const Function& kernel, const Visibility& visibility,
            std::set<uint32_t> signalling);

  // For each flag that a path from the write comes to first. `is_of_every_wave` if a barrier on the way stands between
  // the waves that write and the one that raises the flag.
  std::map<uint32_t, MissingLinks> ToFlags(uint32_t write, bool is_of_every_wave,
                                           const std::set<uint32_t>& flags) const;
  // For each of these reads that a path from the signal comes to.
  std::map<uint32_t, MissingLinks> ToReads(uint32_t signal, const std::set<uint32_t>& reads) const;

 private:
  // `step` changes the state at an instruction, and returns whether the path goes on.
  template <typename State, typename Step>
  void Walk(uint32_t after, const State& start, const Step& step) const;
  bool SkipsSignal(uint32_t branch) const;
  bool Retires(const Operation& wait, const Operation& awaited, bool has_younger) const;

  const Program& program_;
  const Visibility& visibility_;
  QueueModel queues_;
  std::set<uint32_t> signalling_;
};

}  // namespace wavecnt::inline driver
