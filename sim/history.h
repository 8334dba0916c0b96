#pragma once

#include <array>
#include <cstddef>

namespace wavecnt::inline sim {

// The latest 64 values of a sequence. Those from before its start are T{}.
template <typename T>
class History {
 public:
  void Push(const T& value) { values_[next_++ % values_.size()] = value; }

  // 1 is the latest.
  const T& Back(size_t distance) const { return values_[(next_ - distance) % values_.size()]; }

 private:
  std::array<T, 64> values_ = {};
  size_t next_ = 0;
};

}  // namespace wavecnt::inline sim
