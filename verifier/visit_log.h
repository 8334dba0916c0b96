// What a check has made of a block, for the block's copies.
//
// Keeping paths apart copies a block up to 128 times, and the copies differ in scalar values that most checks do not
// follow. So most are entered with a state that another has had, and end the same way.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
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
    Findings findings;
  };

  explicit VisitLog(std::span<const Block> blocks) {
    std::vector<Extent> extents;
    extents.reserve(blocks.size());
    for (const Block& block : blocks) extents.emplace_back(block.begin, block.end);
    std::ranges::sort(extents);
    for (size_t index = 1; index < extents.size(); ++index) {
      if (extents[index] == extents[index - 1]) visits_.try_emplace(extents[index]);
    }
  }

  bool HasCopies(const Block& block) const { return visits_.contains({block.begin, block.end}); }

  // These two are only for a block that has copies.
  const Visit* Find(const Block& block, const State& on_entry) const {
    const std::vector<Visit>& visits = visits_.at({block.begin, block.end});
    const auto found = std::ranges::find(visits, on_entry, &Visit::on_entry);
    return found == visits.end() ? nullptr : &*found;
  }

  void Add(const Block& block, Visit visit) {
    std::vector<Visit>& visits = visits_.at({block.begin, block.end});
    if (visits.size() == kMostVisits) visits.erase(visits.begin());
    visits.push_back(std::move(visit));
  }

 private:
  using Extent = std::pair<uint32_t, uint32_t>;
  static constexpr size_t kMostVisits = 16;  // Of one block, so that a search for a state stays short.

  absl::flat_hash_map<Extent, std::vector<Visit>> visits_;
};

}  // namespace wavecnt::inline verifier
