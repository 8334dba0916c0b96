// Which bytes of LDS a run has touched, and with which instructions.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "emulator/register_file.h"

namespace wavecnt::inline emulator {

class LdsCensus {
 public:
  struct Reach {
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    bool writes = false;
    uint64_t times = 0;  // For all waves together.
  };

  // A lane that is aimed at `most_bytes` or beyond is dropped, and does not count.
  explicit LdsCensus(uint32_t most_bytes) : most_bytes_(most_bytes), is_touched_(most_bytes / kWordBytes + 1) {}

  void Add(uint32_t at, LaneSet lanes, const LaneWords& addresses, uint32_t bytes, bool writes);
  void AddUnsetRead(uint32_t at) { reading_unset_.insert(at); }

  const std::map<uint32_t, Reach>& by_instruction() const { return by_instruction_; }
  const std::set<uint32_t>& reading_unset() const { return reading_unset_; }
  // In whole words.
  uint32_t BytesTouchedBelow(uint32_t end) const;

 private:
  static constexpr uint32_t kWordBytes = 4;

  uint32_t most_bytes_;
  std::vector<uint8_t> is_touched_;
  std::map<uint32_t, Reach> by_instruction_;
  std::set<uint32_t> reading_unset_;
};

}  // namespace wavecnt::inline emulator
