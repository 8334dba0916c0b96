#include "models/lds_addressing.h"

namespace wavecnt::inline models {

M0Base M0BaseOf(const Target& target, const Operation& op) {
  constexpr uint32_t kLowHalf = 0xffff;
  const Family family = target.family();
  // LLVM passes the counter's address in M0, but AMD's description of the opcode adds M0 only for GDS. RDNA4 has no
  // GDS.
  if (op.Has(Trait::kCountsInLds)) return {.disputed = family == Family::kGfx12 ? 0 : UINT32_MAX};
  // No manual says how gfx1250 reaches LDS above 64 KiB this way.
  if (family >= Family::kGfx125) return {kLowHalf, ~kLowHalf};
  if (!op.traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds})) return {kLowHalf};
  // The manuals give M0[17:2] for a global load, and an offset in bytes for a buffer load.
  constexpr uint32_t kWithinDword = 3;
  // CDNA4 takes M0[17:0]. CDNA3's manual has M0[15:0] for a buffer load, and kernels are shipped that set more.
  if (family == Family::kGfx950) return {0x3ffff & ~kWithinDword, kWithinDword};
  return {kLowHalf & ~kWithinDword, (family == Family::kGfx942 ? 0x30000U : 0) | kWithinDword};
}

}  // namespace wavecnt::inline models
