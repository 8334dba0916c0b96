// The cells that a wave keeps values in: its registers, and the slots that it parks them in.
//
//   v_writelane_b32 v40, s4, 3                   a slot, if nothing else writes v40
//   scratch_store_dword off, v1, off offset:8    a slot, if every store to scratch has a fixed address from one base
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "kernel/program.h"

namespace wavecnt::inline lanes {

inline constexpr int kLaneSlots = 256;
inline constexpr int kScratchSlots = 1024;
inline constexpr int kCellCount = kRegisterSlots + kLaneSlots + kScratchSlots;

class Cells {
 public:
  bool Has(int cell) const { return (words_[static_cast<size_t>(cell / 64)] >> cell % 64 & 1) != 0; }
  bool HasAny(RegisterRange range) const {
    uint64_t found = 0;
    ForWords(range, [&](size_t word, uint64_t bits) { found |= words_[word] & bits; });
    return found != 0;
  }
  void Add(RegisterRange range) {
    ForWords(range, [&](size_t word, uint64_t bits) { words_[word] |= bits; });
  }
  void Remove(RegisterRange range) {
    ForWords(range, [&](size_t word, uint64_t bits) { words_[word] &= ~bits; });
  }
  // Returns whether it grew.
  bool Add(const Cells& other) {
    uint64_t added = 0;
    for (size_t word = 0; word < words_.size(); ++word) {
      added |= other.words_[word] & ~words_[word];
      words_[word] |= other.words_[word];
    }
    return added != 0;
  }
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (size_t word = 0; word < words_.size(); ++word) {
      for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
        visit(static_cast<int>(64 * word) + std::countr_zero(bits));
    }
  }

 private:
  template <typename Visit>
  static void ForWords(RegisterRange range, const Visit& visit) {
    for (int first = range.first; first < range.end(); first = (first | 63) + 1) {
      const int count = std::min(range.end() - first, 64 - first % 64);
      visit(static_cast<size_t>(first / 64), UINT64_MAX >> (64 - count) << first % 64);
    }
  }

  std::array<uint64_t, (kCellCount + 63) / 64> words_ = {};
};

class Slots {
 public:
  Slots(const Program& program, const Function& function);

  // Those that the instruction writes, or reads. Empty if it is no spill or reload that is followed.
  RegisterRange Of(const Operation& op) const;

 private:
  bool IsScratch(const Operation& op) const;
  bool MayMoveScratch(const Operation& op) const;
  bool HasFixedBase(const Program& program, const Function& function) const;
  void Note(const Operation& op);

  uint32_t wave_size_;
  RegisterRange scratch_buffer_;
  bool follows_scratch_ = true;
  Cells written_otherwise_;
  absl::flat_hash_map<std::pair<int, uint32_t>, int> lanes_;
};

// It moves only those of its 32 registers that M0 picks.
inline bool IsBlockTransfer(const Operation& op) { return op.Has(Trait::kFlatFormat) && op.dwords > 4; }

inline bool MovesWholeDwords(const Operation& op) {
  return op.access_bytes >= 4 && op.access_bytes % 4 == 0 && !IsBlockTransfer(op);
}

// Of v_readlane or v_writelane: the VGPR and its lane, where that is a number and no index picks the VGPR.
std::optional<std::pair<int, uint32_t>> NamedLane(const Operation& op, uint32_t wave_size);

// All that a write through an index may change.
RegisterRange ReachOf(const Operand& operand);

struct Callee {
  Cells results;               // Of the registers that it may return in, those that it writes.
  bool may_touch_lds = false;  // ... or a barrier.
  bool has_flat_accesses = false;
};

// With all that it calls in turn.
Callee CalleeOf(const Program& program, uint32_t call);

}  // namespace wavecnt::inline lanes
