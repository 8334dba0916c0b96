// SplitMix64. The standard distributions differ between libraries, and a seed must give the same run everywhere.
#pragma once

#include <cstdint>

namespace wavecnt::inline support {

inline uint64_t Mix(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  uint64_t Below(uint64_t bound) { return Mix(state_ += 0x9e3779b97f4a7c15) % bound; }

 private:
  uint64_t state_;
};

}  // namespace wavecnt::inline support
