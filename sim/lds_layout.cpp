#include "sim/lds_layout.h"

#include <bit>

#include "emulator/each_lane.h"

namespace wavecnt::inline sim {

uint32_t LdsLayout::Moved(uint32_t address) const {
  if (address < begin) return address;
  const uint32_t row = (address - begin) / row_bytes;
  const uint32_t column = (address - begin) % row_bytes;
  const uint32_t chunk = column / chunk_bytes ^ row / rows_alike % chunks;
  return begin + row * (row_bytes + padding) + chunk * chunk_bytes + column % chunk_bytes;
}

Cycle ConflictCyclesWith(const LdsLayout& layout, const Target& target, const Operation& op, const Access& access) {
  const LaneAddresses& written = access.pattern->lanes;
  const LdsPhases phases = LdsPhasesOf(target, written.bytes, op.Has(Trait::kLoad));
  LaneAddresses moved = written;
  Cycle cycles = 0;
  for (size_t part = 0; part < (op.Has(Trait::kTwoOffsets) ? 2 : 1); ++part) {
    ForEachLane(written.active,
                [&](size_t lane) { moved.of_lane[lane] = layout.Moved(access.LdsAddress(part, lane)); });
    cycles += ConflictCycles(moved, phases);
  }
  return cycles;
}

}  // namespace wavecnt::inline sim
