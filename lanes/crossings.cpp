#include "lanes/crossings.h"

namespace wavecnt::inline lanes {
namespace {

constexpr int kAbsent = -1;
constexpr int kNotKnown = -2;

int InQuad(int lane, int selectors) { return (lane & ~3) | (selectors >> 2 * (lane & 3) & 3); }

int DppSource(int control, int lane, int lanes) {
  const int row = lane & ~15;
  const int amount = control & 15;
  const auto within = [](int source, int first, int count) {
    return source >= first && source < first + count ? source : kAbsent;
  };
  switch (control >> 4) {
    case 0x10:
      return within(lane + amount, row, 16);
    case 0x11:
      return within(lane - amount, row, 16);
    case 0x12:
      return row | ((lane - amount) & 15);
    case 0x13: {
      const int source = lane + (amount < 8 ? 1 : -1);
      return (amount & 4) != 0 ? source & (lanes - 1) : within(source, 0, lanes);
    }
    case 0x14:
      if (amount < 2) return lane ^ (amount == 0 ? 15 : 7);
      return amount == 2 && lane >= 16 ? row - 1 : amount == 3 && lane >= 32 ? 31 : kNotKnown;
    case 0x15:
      return row | amount;
    case 0x16:
      return lane ^ amount;
    default:
      return control < 0x100 ? InQuad(lane, control) : kNotKnown;
  }
}

int SwizzleSource(int pattern, int lane) {
  if (pattern >= 0xc000) return kNotKnown;
  if (pattern >= 0x8000) return InQuad(lane, pattern);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

int SourceLane(const Target& target, const Operation& op, int lane, KnownBits selector) {
  const auto control = static_cast<int>(op.recipe->control);
  switch (op.recipe->crossing) {
    case Crossing::kDpp:
      return DppSource(control, lane, target.wave_size);
    case Crossing::kDpp8:
      return (lane & ~7) | (control >> 3 * (lane & 7) & 7);
    case Crossing::kOtherHalf:
      return target.wave_size == 64 ? lane ^ 32 : kNotKnown;
    case Crossing::kSwizzle:
      return SwizzleSource(op.immediate & 0xffff, lane);
    case Crossing::kGather: {
      // Whether a SIMD of 32 lanes reaches the other half of a wave depends on the generation.
      if ((selector.known & 255) != 255) return kNotKnown;
      const int source =
          static_cast<int>((selector.value + static_cast<uint32_t>(op.immediate)) >> 2 & 63) & (target.wave_size - 1);
      return target.Halves() == 2 && (source ^ lane) >= 32 ? kNotKnown : source;
    }
    default: {
      const int row = (lane & ~15) ^ (op.recipe->crossing == Crossing::kPermuteOtherRow ? 16 : 0);
      return selector.is_exact() ? row | static_cast<int>(selector.value >> 4 * (lane & 7) & 15) : kNotKnown;
    }
  }
}

}  // namespace

Crossed Cross(WaveValues& values, const Target& target, const Operation& op, Word source, Wide selectors, Wide exec) {
  const Recipe& recipe = *op.recipe;
  const Lanes from = values.LanesOf(source);
  const std::array<Lanes, 2> chosen = {values.LanesOf(selectors.low),
                                       values.LanesOf(op.IsLds() ? selectors.low : selectors.high)};
  const std::array<KnownBits, 2> active = {values.BitsOf(exec.low), values.BitsOf(exec.high)};
  const bool reads_inactive = recipe.reads_inactive || recipe.crossing == Crossing::kOtherHalf;
  Lanes lanes = {};
  Lanes may_be_left;
  may_be_left.fill(KnownBits::Of(0));
  uint64_t written = 0;
  for (size_t lane = 0; lane < values.wave_size(); ++lane) {
    if ((recipe.rows >> lane / 16 & recipe.banks >> lane / 4 % 4 & 1) == 0) continue;
    const int other = SourceLane(target, op, static_cast<int>(lane), chosen[lane / 8 % 2][lane]);
    const KnownBits half = active[other >= 32 ? 1 : 0];
    const uint32_t bit = 1U << (other & 31);
    const bool is_idle = other == kAbsent || (other >= 0 && !reads_inactive && (half.most() & bit) == 0);
    if (is_idle && !recipe.reads_zero_if_idle && !op.IsLds()) continue;
    written |= uint64_t{1} << lane;
    if (is_idle) {
      lanes[lane] = KnownBits::Of(0);
    } else if (other >= 0 && (reads_inactive || (half.least() & bit) != 0)) {
      lanes[lane] = from[static_cast<size_t>(other)];
    } else if (other == kNotKnown || !recipe.reads_zero_if_idle) {
      may_be_left[lane] = KnownBits::Of(1);
    }
  }
  return {values.Vector(lanes),
          {static_cast<uint32_t>(written), static_cast<uint32_t>(written >> 32)},
          values.Vector(may_be_left)};
}

Wide SwapLanes(WaveValues& values, Wide registers, size_t span) {
  Lanes first = values.LanesOf(registers.low);
  Lanes second = values.LanesOf(registers.high);
  for (size_t lane = 0; lane < values.wave_size(); ++lane) {
    if ((lane & span) != 0) std::swap(first[lane], second[lane - span]);
  }
  return {values.Vector(first), values.Vector(second)};
}

}  // namespace wavecnt::inline lanes
