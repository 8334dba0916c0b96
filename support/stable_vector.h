// A sequence whose elements never move. std::deque would allocate large ones singly.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace wavecnt::inline support {

template <typename T>
class StableVector {
 public:
  size_t size() const { return size_; }
  T& operator[](size_t index) { return chunks_[index / kChunk][index % kChunk]; }
  const T& operator[](size_t index) const { return chunks_[index / kChunk][index % kChunk]; }

  template <typename From = T>
  T& Add(From&& element) {
    if (size_ / kChunk == chunks_.size()) chunks_.emplace_back().reserve(kChunk);
    T& added = chunks_[size_ / kChunk].emplace_back(std::forward<From>(element));
    ++size_;
    return added;
  }

  // It keeps its memory.
  void Truncate(size_t size) {
    while (size_ > size) chunks_[--size_ / kChunk].pop_back();
  }

 private:
  static constexpr size_t kChunk = 128;

  std::vector<std::vector<T>> chunks_;
  size_t size_ = 0;
};

}  // namespace wavecnt::inline support
