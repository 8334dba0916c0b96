// What is known of a wave's registers beyond their bits. Most words are plain, and cost only a bit in a mask.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "emulator/each_lane.h"
#include "emulator/overflow/exact_word.h"

namespace wavecnt::inline emulator {

// How far `absorbed` can be trusted, if the register is the upper half of a pair.
enum class UpperHalf : uint8_t {
  kAsItStands,
  kProduct,  // The high half of a product, which may also be a quotient.
  kCarry,    // It holds a carry or a sign.
  kUnknown,
};

// A scalar register has all the lanes of a set, or none.
struct RegisterMarks {
  LaneSet guessed() const { return from_data | from_missing; }
  UpperHalf UpperIn(LaneSet lanes) const { return (unknown_upper & lanes) != 0 ? UpperHalf::kUnknown : upper; }
  void AddGuessesOf(const RegisterMarks& source) {
    from_data |= source.from_data;
    from_missing |= source.from_missing;
  }
  void SetUpper(UpperHalf half) {
    unknown_upper = half == UpperHalf::kUnknown ? UINT64_MAX : 0;
    upper = half == UpperHalf::kUnknown ? UpperHalf::kAsItStands : half;
  }

  LaneSet kept = 0;          // Their words are not plain.
  LaneSet from_data = 0;     // They depend on memory that was made up,
  LaneSet from_missing = 0;  // ... or on an argument that was.
  LaneSet unknown_upper = 0;
  uint64_t reduced = 0;  // A bit for each origin whose result has been divided or masked on the way here.
  uint32_t serial = 0;   // Of the write.
  UpperHalf upper = UpperHalf::kAsItStands;
  bool is_bits = false;     // It was loaded, or made by other means than arithmetic.
  bool is_literal = false;  // A constant of the code.
  bool is_carry = false;
};

// What one instruction writes to one register.
struct ExactLanes {
  void Set(size_t lane, const ExactWord& word) {
    if (word.IsPlain()) return;
    marks.kept |= LaneBit(lane);
    words[lane] = word;
  }

  RegisterMarks marks;
  std::array<ExactWord, kWidestWave> words;
};

class ExactRegisters {
 public:
  ExactRegisters() : marks_(kRegisterSlots), words_(kRegisterSlots) {}

  void Clear() {
    std::fill(marks_.begin(), marks_.begin() + kScalarRegisterCount, RegisterMarks());
    std::fill(marks_.begin() + kVgpr0, marks_.begin() + vector_end_, RegisterMarks());
    vector_end_ = kVgpr0;
  }

  const RegisterMarks& marks(int reg) const { return marks_[static_cast<size_t>(reg)]; }
  RegisterMarks& marks(int reg) { return marks_[static_cast<size_t>(reg)]; }

  ExactWord Read(int reg, size_t lane, const RegisterFile& registers) const {
    const bool is_vector = reg >= kVgpr0;
    if ((marks(reg).kept & LaneBit(lane)) != 0) return words_[static_cast<size_t>(reg)][is_vector ? lane : 0];
    return ExactWord::Plain(is_vector ? registers.vector(reg)[lane] : registers.scalar(reg));
  }

  // Changes one word, and none of the other marks.
  void Amend(int reg, size_t lane, const ExactWord& word) {
    const bool is_vector = reg >= kVgpr0;
    std::vector<ExactWord>& words = words_[static_cast<size_t>(reg)];
    if (words.empty()) words.resize(is_vector ? kWidestWave : 1);
    words[is_vector ? lane : 0] = word;
    const LaneSet bit = is_vector ? LaneBit(lane) : UINT64_MAX;
    marks(reg).kept = word.IsPlain() ? marks(reg).kept & ~bit : marks(reg).kept | bit;
  }

  // Leaves the words of these lanes plain. A scalar register is guessed if any of the lanes is.
  void Mark(int reg, LaneSet lanes, const RegisterMarks& given) {
    RegisterMarks& own = marks(reg);
    const bool is_vector = reg >= kVgpr0;
    const auto merged = [&](LaneSet old, LaneSet now) {
      return is_vector ? (old & ~lanes) | (now & lanes) : (now & lanes) != 0 ? UINT64_MAX : 0;
    };
    const bool leaves_lanes = is_vector && lanes != UINT64_MAX && lanes != UINT32_MAX;
    own = {.kept = merged(own.kept, 0),
           .from_data = merged(own.from_data, given.from_data),
           .from_missing = merged(own.from_missing, given.from_missing),
           .unknown_upper = merged(own.unknown_upper, given.unknown_upper),
           .reduced = given.reduced | (leaves_lanes ? own.reduced : 0),
           .serial = ++writes_,
           .upper = given.upper,
           .is_bits = given.is_bits,
           .is_literal = given.is_literal};
    vector_end_ = std::max(vector_end_, reg + 1);
  }

  void Write(int reg, LaneSet lanes, const ExactLanes& given) {
    Mark(reg, lanes, given.marks);
    ForEachLane(given.marks.kept & lanes, [&](size_t lane) { Amend(reg, lane, given.words[lane]); });
  }

 private:
  std::vector<RegisterMarks> marks_;
  std::vector<std::vector<ExactWord>> words_;
  int vector_end_ = kVgpr0;
  uint32_t writes_ = 0;
};

}  // namespace wavecnt::inline emulator
