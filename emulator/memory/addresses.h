// Where each lane of a memory instruction goes.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/memory/memory_step.h"

namespace wavecnt::inline emulator {

// The base that a kernel is given for its scratch, where that goes through a buffer resource.
inline constexpr uint64_t kScratchResourceBase = uint64_t{0x800} << 32;

// A scalar instruction has one lane. A lane that a range check drops whole is in `lanes` alone.
struct AccessAddresses {
  LaneSet lanes = 0;
  LaneSet global = 0;
  LaneSet scratch = 0;
  LaneSet lds = 0;
  LaneSet cut = 0;       // A range check drops all but the first `kept` bytes.
  bool is_known = true;  // It is not, behind a swizzled resource other than scratch's.
  uint32_t lds_limit = UINT32_MAX;
  std::array<uint64_t, kWidestWave> address;  // In global memory, or in the lane's scratch.
  std::array<uint8_t, kWidestWave> kept;
  std::array<LaneWords, 2> in_lds;  // For each part.

  int BytesOf(int lane, int bytes) const { return (cut >> lane & 1) != 0 ? kept[static_cast<size_t>(lane)] : bytes; }
  bool LeadsTheSameWay(const AccessAddresses& other, int lane, int parts) const;
};

void FindAddresses(const MemoryStep& step, const RegisterFile& registers, const Target& target, AccessAddresses& found);

}  // namespace wavecnt::inline emulator
