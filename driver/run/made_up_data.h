// Memory of no stated size or content, for a run without the user's data.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "emulator/run_kernel.h"

namespace wavecnt::inline driver {

enum class MadeUpData : uint8_t {
  kFloats,     // As f32 or bf16, from 1/128 to 1. As f16, from 1 to 2.
  kMixed,      // The same, but negative in the first 256 bytes, and then some zeros and both signs.
  kIntegers,   // 32-bit, from 0 to 15.
  kAscending,  // 0, 1, 2 and so on, as a permutation, a sorted list or the starts of rows may be.
  kZeros,
};

// "made-up:floats". Nothing for a source of another form. Throws StatementError for an unknown kind.
std::optional<MadeUpData> ParseMadeUpSource(std::string_view source);
std::string SourceOfMadeUpData(MadeUpData kind);

// By the offset of each pointer.
MadeUpMemory MemoryOf(std::map<uint32_t, MadeUpData> kinds);

}  // namespace wavecnt::inline driver
