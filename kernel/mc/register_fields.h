// How long an encoding is, and where it keeps its registers. Most instructions of a program differ from another
// in these alone.
//
// The table is only a guess at where to look: the decoder checks each pattern against the disassembler before it
// relies on it.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>

#include "models/target.h"

namespace wavecnt::inline kernel {

using Words = std::array<uint32_t, 3>;

// The low seven bits of a register's number. The eighth may choose a half instead.
struct RegisterField {
  static constexpr uint32_t kMask = 127;

  uint8_t word = 0;
  uint8_t shift = 0;

  int In(const Words& words) const { return static_cast<int>(words[word] >> shift & kMask); }
  void Set(Words& words, int number) const {
    words[word] = (words[word] & ~(kMask << shift)) | static_cast<uint32_t>(number) << shift;
  }
};

struct EncodingFields {
  size_t fewest_words = 1;
  absl::InlinedVector<RegisterField, 6> fields;  // Those that are not zero, as an unused one must be.
};

EncodingFields FindRegisterFields(const Words& words, const Target& target);

// SOPP: branches, waits and the like, with a 16-bit operand.
inline bool IsControlFormat(uint32_t word) { return word >> 23 == 0x17f; }

// In bytes, for the common formats with no literal and no extension word; else 0. A few opcodes are longer all the
// same.
size_t LikelySize(const Words& words, const Target& target);

}  // namespace wavecnt::inline kernel
