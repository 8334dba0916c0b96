#include "models/memory_addressing.h"

namespace wavecnt::inline models {
namespace {

constexpr uint32_t kAddsLane = 1U << 23;

// gfx1250 has 57 bits of base and 45 of records, and no choice of check.
BufferResource DecodeLongResource(const std::array<uint32_t, 4>& words, bool is_indexed) {
  return {.base = words[0] | uint64_t{words[1] & 0x1ffffff} << 32,
          .records = words[1] >> 25 | uint64_t{words[2]} << 7 | uint64_t{words[3] & 63} << 39,
          .stride = words[3] >> 12 & 0x3fff,
          .check = RangeCheck::kRaw,
          .is_swizzled = is_indexed,  // No source says how it checks an index, so that is left with the swizzles.
          .wraps_offset = false};
}

RangeCheck SelectedCheck(uint32_t selector, const BufferResource& resource) {
  constexpr std::array kChecks = {RangeCheck::kStructured, RangeCheck::kIndex, RangeCheck::kNone, RangeCheck::kRaw};
  return resource.records == 0 ? RangeCheck::kEmpty : kChecks[selector];
}

}  // namespace

// The manuals of GCN's successors leave the scalar offset out of the raw check. Measurements on RDNA2 count it, as
// GCN's manual does, and Tensile's kernels for CDNA rely on that.
BufferResource DecodeBufferResource(const Target& target, const std::array<uint32_t, 4>& words, bool is_indexed) {
  if (target.Has(Capability::kLongBufferBase)) return DecodeLongResource(words, is_indexed);
  BufferResource resource = {.base = words[0] | uint64_t{words[1] & 0xffff} << 32,
                             .records = words[2],
                             .stride = words[1] >> 16 & 0x3fff,
                             .is_swizzled = words[1] >> (target.family() >= Family::kGfx11 ? 30 : 31) != 0,
                             .adds_lane = (words[3] & kAddsLane) != 0};
  if (target.Has(Capability::kWave32)) {
    resource.check = SelectedCheck(words[3] >> 28 & 3, resource);
  } else if (resource.adds_lane && !is_indexed) {
    resource.check = RangeCheck::kNone;
  } else if (is_indexed && resource.stride != 0 && target.family() > Family::kGfx8) {
    resource.check = resource.adds_lane ? RangeCheck::kStructured : RangeCheck::kIndex;
  }
  return resource;
}

std::array<uint32_t, 4> ScratchResource(uint64_t base) {
  constexpr uint32_t kSwizzles = 1U << 31;
  return {static_cast<uint32_t>(base), static_cast<uint32_t>(base >> 32) | kSwizzles, UINT32_MAX, kAddsLane};
}

HardwareRegisterUse UseOfHardwareRegister(const Target& target, int id) {
  using enum HardwareRegisterUse;
  const bool is_rdna = target.Has(Capability::kWave32);
  switch (id) {
    case 1:
      return kMode;
    case 4:
      return is_rdna ? kUnknown : kPlace;
    case 15:
      return kApertures;
    case 20:
    case 21:
      return is_rdna ? kScratchBase : id == 20 ? kPlace : kUnknown;
    case 23:
    case 24:
    case 28:
      return is_rdna ? kPlace : kUnknown;
    case 26:
      return kScheduling;
    case 29:
    case 30:
      return is_rdna ? kClock : kUnknown;
    default:
      return kUnknown;
  }
}

}  // namespace wavecnt::inline models
