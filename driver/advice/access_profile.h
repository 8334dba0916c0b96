// Keeps what advice needs of a run's addresses: for each memory instruction, its totals and a few of its accesses.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "sim/accesses.h"

namespace wavecnt::inline driver {

struct LdsSpan {
  uint32_t begin = UINT32_MAX;
  uint32_t end = 0;
};

struct SeenAccesses {
  int64_t count = 0;                 // Of those whose addresses were known.
  int64_t lines = 0;                 // In memory.
  int64_t unaligned = 0;             // Of those in LDS.
  std::array<LdsSpan, 2> lds_spans;  // At each of two offsets, which may lie in two arrays.
  std::vector<Access> samples;
};

class AccessProfile : public Listener {
 public:
  explicit AccessProfile(const Program& program) : program_(program) {}

  bool WantsTimes() const override { return false; }
  void OnAccess(uint32_t instruction, const Access& access) override;

  // Null if none of its addresses was known.
  const SeenAccesses* Of(uint32_t instruction) const;

 private:
  struct Entry {
    SeenAccesses seen;
    std::shared_ptr<const AccessPattern> latest;
    int32_t lowest = 0;  // Of its lanes, from lane 0.
    int32_t highest = 0;
  };

  static void SpanLds(const Access& access, Entry& entry);

  const Program& program_;
  absl::flat_hash_map<uint32_t, Entry> entries_;
};

}  // namespace wavecnt::inline driver
