// A descriptor asks for registers in blocks, so a wave may have a few more than its author has counted.
#pragma once

#include "models/target.h"

namespace wavecnt::inline models {

// The unit of the descriptor's count. Some GPUs round further, each in its own way, and no code may rely on that.
inline int VgprsInBlock(const Target& target, int wave_size) {
  if (target.Has(Capability::kVgprMsb)) return 16;
  return target.Has(Capability::kUnifiedAccumulators) || wave_size == 32 ? 8 : 4;
}

inline int SgprsInBlock(const Target& target) { return target.Has(Capability::kSgprBlocksOf16) ? 16 : 8; }

// From gfx10 every wave has all of them.
inline bool AllocatesSgprs(const Target& target) { return !target.Has(Capability::kWave32); }

// A wave64 can have some VGPRs beyond its own, which its two halves share.
inline constexpr int kSharedVgprsInBlock = 8;
inline bool HasSharedVgprs(const Target& target, int wave_size) {
  return wave_size == 64 && Families::Range(Family::kGfx101, Family::kGfx11).Has(target.family());
}

// Whether it has s_alloc_vgpr, and the larger of the two units that a chip may be set to give them in.
inline bool HasDynamicVgprs(const Target& target) { return target.family() >= Family::kGfx12; }
inline constexpr int kDynamicVgprsInBlock = 32;

inline constexpr int kAccumOffsetStep = 4;

inline int InWholeBlocks(int count, int block) { return (count + block - 1) / block * block; }

}  // namespace wavecnt::inline models
