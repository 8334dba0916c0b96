// Where each .amdhsa_ directive puts its value in the 64 bytes of a kernel descriptor.
#pragma once

#include <span>
#include <string_view>

#include "models/target.h"

namespace wavecnt::inline models {

inline constexpr size_t kDescriptorBytes = 64;
inline constexpr size_t kDescriptorEntryOffset = 16;  // Of the distance from the descriptor to its code.

// A kernel that preloads its arguments starts with code that loads them, for older firmware. Newer firmware enters this
// much further on. 0 where there is no such code.
inline uint64_t SecondEntryOffset(const Target& target) { return target.family() <= Family::kGfx950 ? 256 : 0; }

struct DescriptorField {
  std::string_view name;  // Without ".amdhsa_".
  int byte = 0;
  int bit = 0;
  int width = 1;
  Families families = FamiliesFrom(Family::kGfx6);
  bool is_always_stated = false;  // Otherwise the assembler takes it for 0.
  int scale = 1;                  // The value is (field + bias) * scale.
  int bias = 0;
};

// All but the counts of registers.
std::span<const DescriptorField> DescriptorFields();

// The count of SGPRs, where the hardware ignores it and assemblers have differed over what to write.
inline constexpr DescriptorField kIgnoredSgprCount = {"", 48, 6, 4, FamiliesFrom(Family::kGfx101)};

}  // namespace wavecnt::inline models
