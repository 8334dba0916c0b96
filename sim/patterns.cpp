#include "sim/patterns.h"

#include <algorithm>
#include <bit>

#include "emulator/each_lane.h"

namespace wavecnt::inline sim {
namespace {

constexpr int64_t kSectorBytes = 64;
constexpr uint32_t kMostBanks = 64;

using Numbers = absl::InlinedVector<int64_t, 128>;

void KeepDistinct(Numbers& numbers) {
  if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

// The most that share a bank.
Cycle Ways(const Numbers& dwords, uint32_t banks) {
  std::array<int, kMostBanks> counts = {};
  int most = 0;
  for (const int64_t dword : dwords) most = std::max(most, ++counts[static_cast<uint32_t>(dword) % banks]);
  return most;
}

void AddUnits(int64_t address, int bytes, int unit_bits, Numbers& units) {
  for (int64_t unit = address >> unit_bits; unit <= (address + bytes - 1) >> unit_bits; ++unit) {
    if (units.empty() || units.back() != unit) units.push_back(unit);
  }
}

// Lanes that follow one another go as many at a time as the pipe has bytes for, in a cycle for each line.
Cycle DenseCycles(const std::array<int64_t, 64>& addresses, uint64_t active, int bytes, const Timing& timing) {
  const int lanes =
      static_cast<int>(std::max(timing.vmem_phase_lanes, std::min<int64_t>(timing.vmem_bytes_per_cycle / bytes, 64)));
  Cycle cycles = 0;
  Numbers lines;
  for (int first = 0; first < 64 && active >> first != 0; first += lanes) {
    lines.clear();
    for (int lane = first; lane < std::min(first + lanes, 64); ++lane) {
      if ((active >> lane & 1) != 0) AddUnits(addresses[static_cast<size_t>(lane)], bytes, LineBits(timing), lines);
    }
    KeepDistinct(lines);
    cycles += std::ssize(lines);
  }
  return cycles;
}

// The cache serves a phase's lanes in a cycle for each line, or for each that share a bank if that is more.
Cycle LookUpCycles(const std::array<int64_t, 64>& addresses, uint64_t active, int bytes, const Timing& timing) {
  const auto lanes = static_cast<int>(timing.vmem_phase_lanes);
  const int line_bits = LineBits(timing);
  Cycle cycles = 0;
  bool is_dense = true;
  Numbers lines;
  Numbers dwords;
  for (int first = 0; first < 64 && active >> first != 0; first += lanes) {
    lines.clear();
    dwords.clear();
    for (int lane = first; lane < std::min(first + lanes, 64); ++lane) {
      if ((active >> lane & 1) == 0) continue;
      AddUnits(addresses[static_cast<size_t>(lane)], bytes, line_bits, lines);
      AddUnits(addresses[static_cast<size_t>(lane)], 1, 2, dwords);
    }
    if (lines.empty()) continue;
    KeepDistinct(lines);
    KeepDistinct(dwords);
    is_dense = is_dense && 4 * (dwords.back() - dwords.front()) < int64_t{lanes} * bytes;
    cycles += std::max<Cycle>(std::ssize(lines), bytes == 4 ? Ways(dwords, static_cast<uint32_t>(lanes)) : 0);
  }
  return is_dense && bytes >= 4 ? DenseCycles(addresses, active, bytes, timing) : cycles;
}

// Calls `visit` with each lane of the phase, and each dword that it wants.
template <typename Visit>
void ForEachDword(const LaneAddresses& addresses, const LdsPhases& phases, int phase, const Visit& visit) {
  ForEachLane(addresses.active, [&](size_t lane) {
    for (int byte = 0; phases.of_lane[lane] == phase && byte < addresses.bytes; byte += 4)
      visit(lane, (addresses.of_lane[lane] + static_cast<uint32_t>(byte)) / 4);
  });
}

Numbers DwordsOf(const LaneAddresses& addresses, const LdsPhases& phases, int phase) {
  Numbers dwords;
  ForEachDword(addresses, phases, phase, [&](size_t /*lane*/, uint32_t dword) { dwords.push_back(dword); });
  KeepDistinct(dwords);
  return dwords;
}

BankCollision WorstCollision(const LaneAddresses& addresses, const LdsPhases& phases) {
  BankCollision worst;
  Cycle most = 1;
  for (int phase = 0; phase < phases.count; ++phase) {
    std::array<absl::InlinedVector<int64_t, 4>, kMostBanks> by_bank;
    for (const int64_t dword : DwordsOf(addresses, phases, phase))
      by_bank[static_cast<uint32_t>(dword) % phases.banks].push_back(dword);
    const auto& queue = *std::ranges::max_element(by_bank, {}, [](const auto& dwords) { return dwords.size(); });
    if (std::ssize(queue) <= most) continue;
    most = std::ssize(queue);
    worst = {.bytes_apart = UINT32_MAX};
    for (size_t at = 1; at < queue.size(); ++at)
      worst.bytes_apart = std::min(worst.bytes_apart, static_cast<uint32_t>(4 * (queue[at] - queue[at - 1])));
    ForEachDword(addresses, phases, phase, [&](size_t lane, uint32_t dword) {
      if (std::ranges::binary_search(queue, int64_t{dword})) worst.lanes |= uint64_t{1} << lane;
    });
  }
  return worst;
}

}  // namespace

Cycle ConflictCycles(const LaneAddresses& addresses, const LdsPhases& phases) {
  Cycle extra = 0;
  for (int phase = 0; phase < phases.count; ++phase)
    extra += std::max<Cycle>(Ways(DwordsOf(addresses, phases, phase), phases.banks) - 1, 0);
  return extra;
}

AccessPattern InBanks(const LaneAddresses& addresses, const Operation& op, const Target& target) {
  const int parts = op.Has(Trait::kTwoOffsets) ? 2 : 1;
  const LdsPhases phases = LdsPhasesOf(target, addresses.bytes, op.Has(Trait::kLoad));
  AccessPattern pattern = {.cycles = parts * ConflictCycles(addresses, phases),
                           .bytes = int64_t{parts} * std::popcount(addresses.active) * addresses.bytes,
                           .lanes = addresses};
  ForEachLane(addresses.active, [&](size_t lane) {
    pattern.step_bits |= addresses.of_lane[lane] - addresses.of_lane[FirstLaneOf(addresses.active)];
  });
  if (pattern.cycles > 0) pattern.collision = WorstCollision(addresses, phases);
  return pattern;
}

AccessPattern Coalesce(const LaneAddresses& addresses, uint32_t base, const Timing& timing) {
  AccessPattern pattern = {.bytes = int64_t{std::popcount(addresses.active)} * addresses.bytes, .lanes = addresses};
  if (addresses.active == 0) return pattern;
  const int line_bits = LineBits(timing);
  const int sector_bits = std::min(line_bits, std::countr_zero(uint64_t{kSectorBytes}));
  const uint32_t first = addresses.of_lane[FirstLaneOf(addresses.active)];
  pattern.first = first - addresses.of_lane[0];
  const int64_t within_line = (base + first) & ((1U << line_bits) - 1);
  std::array<int64_t, 64> relative = {};
  Numbers sectors;
  ForEachLane(addresses.active, [&](size_t lane) {
    relative[lane] = within_line + static_cast<int32_t>(addresses.of_lane[lane] - first);
    AddUnits(relative[lane], addresses.bytes, sector_bits, sectors);
  });
  KeepDistinct(sectors);
  for (const int64_t sector : sectors) {
    const auto line = static_cast<int32_t>(sector >> (line_bits - sector_bits));
    if (pattern.lines.empty() || pattern.lines.back().index != line) pattern.lines.push_back({line});
    pattern.lines.back().bytes += 1 << sector_bits;
  }
  pattern.cycles = LookUpCycles(relative, addresses.active, addresses.bytes, timing);
  return pattern;
}

}  // namespace wavecnt::inline sim
