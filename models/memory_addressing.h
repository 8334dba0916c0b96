// How a buffer resource gives addresses and drops accesses, and what else about memory differs by family.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/target.h"

namespace wavecnt::inline models {

enum class RangeCheck : uint8_t {
  kNone,
  kRaw,         // The offset, with the scalar one, against a size in bytes.
  kIndex,       // The index against a count of records.
  kStructured,  // ... and the offset against the stride.
  kEmpty,       // Everything is dropped.
};

struct BufferResource {
  uint64_t base = 0;
  uint64_t records = 0;
  uint32_t stride = 0;
  RangeCheck check = RangeCheck::kRaw;
  bool is_swizzled = false;
  bool adds_lane = false;    // To the index.
  bool wraps_offset = true;  // The sum of the vector offset and the instruction's has 32 bits.
};

// `is_indexed` says whether the instruction gives an index.
BufferResource DecodeBufferResource(const Target& target, const std::array<uint32_t, 4>& words, bool is_indexed);

// The resource that the runtime gives a kernel for its scratch, where the hardware has no base of its own.
std::array<uint32_t, 4> ScratchResource(uint64_t base);

// The offset of a flat, global or scratch instruction, from its field. Where the offset has no sign, the assembler
// leaves the top bit clear.
inline int32_t FlatOffset(const Target& target, int32_t field) {
  const bool is_gfx10 = target.family() == Family::kGfx101 || target.family() == Family::kGfx103;
  const int unused_bits = 32 - (target.family() >= Family::kGfx12 ? 24 : is_gfx10 ? 12 : 13);
  return field << unused_bits >> unused_bits;
}

// How many lanes ds_permute and ds_bpermute reach. gfx10 and gfx11 run a wave64 as two halves that do not meet.
inline int PermutedLanes(const Target& target) {
  return target.Has(Capability::kWave32) && target.family() < Family::kGfx12 ? 32 : target.wave_size;
}

// What a hardware register of s_getreg and s_setreg is to a kernel.
enum class HardwareRegisterUse : uint8_t {
  kUnknown,
  kMode,
  kPlace,        // Where the wave runs, or the cluster that it is not in.
  kApertures,    // The top bits of the flat addresses of LDS and scratch.
  kScratchBase,  // One of its two halves.
  kClock,
  kScheduling,
};
HardwareRegisterUse UseOfHardwareRegister(const Target& target, int id);

}  // namespace wavecnt::inline models
