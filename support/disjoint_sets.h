// Numbers in groups that can be united. Each starts alone.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace wavecnt::inline support {

class DisjointSets {
 public:
  // The lowest number of its group.
  uint32_t Find(uint32_t member) {
    uint32_t root = member;
    for (auto up = parents_.find(root); up != parents_.end(); up = parents_.find(root)) root = up->second;
    while (member != root) member = std::exchange(parents_[member], root);
    return root;
  }

  void Unite(uint32_t a, uint32_t b) {
    const auto [low, high] = std::minmax({Find(a), Find(b)});
    if (low != high) parents_[high] = low;
  }

 private:
  absl::flat_hash_map<uint32_t, uint32_t> parents_;
};

}  // namespace wavecnt::inline support
