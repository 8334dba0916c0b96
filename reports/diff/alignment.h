// Pairs the instructions of two versions of a function, and finds the padding that differs between them.
//
//   ds_read_b32 v1, v0        ds_read_b32 v5, v2       paired, by mnemonic and by where their sources come from
//   s_waitcnt lgkmcnt(0)                               padding is compared between one such pair and the next
//   v_add_f32 v2, v1, v1      v_add_f32 v3, v5, v5
#pragma once

#include <map>
#include <set>
#include <vector>

#include "reports/diff/outline.h"

namespace wavecnt::inline reports {

// Rows of the two outlines. One may be kNowhere.
struct RowPair {
  uint32_t before = kNowhere;
  uint32_t after = kNowhere;
};

struct PaddingChange : RowPair {
  bool has_moved = false;  // It does the same, in another place.
};

class Alignment {
 public:
  Alignment(const Outline& before, const Outline& after);

  // Every row of both, in order. Those that have moved are apart here.
  const std::vector<RowPair>& pairs() const { return pairs_; }
  const std::vector<PaddingChange>& changes() const { return changes_; }

  // What an instruction, or the header of a loop, has become; kNowhere if it is gone.
  uint32_t InstructionAfter(uint32_t before) const { return Lookup(instructions_, before); }
  uint32_t LoopAfter(uint32_t before) const { return Lookup(loops_, before); }
  // Whether it is still there, with the same sources, and has not been moved.
  bool IsInPlace(uint32_t before) const { return in_place_.contains(before); }
  // The same, asked of an instruction after.
  bool WasInPlace(uint32_t after) const { return in_place_after_.contains(after); }

 private:
  using Twins = std::map<uint32_t, uint32_t>;

  static uint32_t Lookup(const Twins& twins, uint32_t before) {
    const auto found = twins.find(before);
    return found == twins.end() ? kNowhere : found->second;
  }
  void AddGap(const Outline& before, const Outline& after, RowPair begin, RowPair end);
  void PairMoved(const Outline& before, const Outline& after);
  void PairLoops(const Outline& before, const Outline& after);

  std::vector<RowPair> pairs_;
  std::vector<PaddingChange> changes_;
  Twins instructions_;
  Twins loops_;
  std::set<uint32_t> in_place_;
  std::set<uint32_t> in_place_after_;
};

}  // namespace wavecnt::inline reports
