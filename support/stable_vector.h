// A sequence that only grows, and whose elements never move. std::deque would allocate large ones singly.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace wavecnt::inline support {

template <typename T>
class StableVector {
 public:
  size_t size() const { return chunks_.empty() ? 0 : (chunks_.size() - 1) * kChunk + chunks_.back().size(); }
  T& operator[](size_t index) { return chunks_[index / kChunk][index % kChunk]; }

  T& Add(T&& element) {
    if (chunks_.empty() || chunks_.back().size() == kChunk) chunks_.emplace_back().reserve(kChunk);
    return chunks_.back().emplace_back(std::move(element));
  }

 private:
  static constexpr size_t kChunk = 128;

  std::vector<std::vector<T>> chunks_;
};

}  // namespace wavecnt::inline support
