// What a check has made of a block, for the block's copies.
//
// Keeping paths apart copies a block up to 128 times, and the copies differ in scalar values that most checks do not
// follow. So most are entered with a state that another has had, and end the same way.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "verifier/check.h"

namespace wavecnt::inline verifier {

template <typename State>
class VisitLog {
 public:
  struct Visit {
    State on_entry;
    State on_exit;
    std::shared_ptr<Findings> findings;  // Null if there are none.
  };

  explicit VisitLog(std::span<const Block> blocks) {
    absl::flat_hash_set<uint32_t> seen(blocks.size());
    for (const Block& block : blocks) {
      if (!seen.insert(block.begin).second) copied_.insert(block.begin);
    }
  }

  bool HasCopies(const Block& block) const { return copied_.contains(block.begin); }

  // `make()` gives the visit, if no copy has had one from this state.
  template <typename Make>
  const Visit& FindOrAdd(const Block& block, const State& on_entry, const Make& make) {
    std::vector<Visit>& visits = visits_[{block.begin, block.end}];
    if (const auto found = std::ranges::find(visits, on_entry, &Visit::on_entry); found != visits.end()) return *found;
    if (visits.size() == kMostVisits) visits.erase(visits.begin());
    return visits.emplace_back(make());
  }

 private:
  static constexpr size_t kMostVisits = 16;  // Of one block, so that a search for a state stays short.

  absl::flat_hash_set<uint32_t> copied_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::vector<Visit>> visits_;
};

}  // namespace wavecnt::inline verifier
