#include "emulator/alu/dpp.h"

#include "emulator/alu/lane_words.h"
#include "models/alu_behavior.h"

namespace wavecnt::inline emulator {
namespace {

constexpr int kOutOfRange = -1;

bool HasDppControl(const AluBehavior& behavior, int control) {
  if (control >= 0x160) return !behavior.dpp_crosses_rows;
  if (control >= 0x150) return behavior.dpp_shares_in_rows;
  return behavior.dpp_crosses_rows || control < 0x130 || control == 0x140 || control == 0x141;
}

std::optional<int> Dpp16Source(int control, int lane, int lanes) {
  const int row = lane & ~15;
  const int place = lane & 15;
  const int amount = control & 15;
  if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3);  // quad_perm
  switch (control - amount) {
    case 0x100:  // row_shl
      return place + amount < 16 ? lane + amount : kOutOfRange;
    case 0x110:  // row_shr
      return place >= amount ? lane - amount : kOutOfRange;
    case 0x120:  // row_ror
      return row | ((place - amount) & 15);
    case 0x150:  // row_share, row_newbcast
      return row | amount;
    case 0x160:  // row_xmask
      return lane ^ amount;
    default:
      break;
  }
  switch (control) {
    case 0x130:  // wave_shl
      return lane + 1 < lanes ? lane + 1 : kOutOfRange;
    case 0x134:  // wave_rol
      return (lane + 1) % lanes;
    case 0x138:  // wave_shr
      return lane > 0 ? lane - 1 : kOutOfRange;
    case 0x13c:  // wave_ror
      return (lane + lanes - 1) % lanes;
    case 0x140:  // row_mirror
      return lane ^ 15;
    case 0x141:  // row_half_mirror
      return lane ^ 7;
    case 0x142:  // row_bcast:15
      return row > 0 ? row - 1 : kOutOfRange;
    case 0x143:  // row_bcast:31
      return lane > 31 ? 31 : kOutOfRange;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<DppPattern> DppPattern::Of(const MachineInstruction& instruction, const Target& target) {
  const int lanes = target.wave_size;
  const bool is_dpp8 = instruction.Find(Field::kDpp8) != nullptr;
  const auto control = static_cast<int>(instruction.Number(is_dpp8 ? Field::kDpp8 : Field::kDppControl, -1));
  if (control < 0 || (!is_dpp8 && !HasDppControl(AluBehavior(target), control))) return std::nullopt;
  const int64_t rows = instruction.Number(Field::kRowMask, 15);
  const int64_t banks = instruction.Number(Field::kBankMask, 15);
  DppPattern pattern;
  pattern.lanes_ = static_cast<size_t>(lanes);
  for (int lane = 0; lane < lanes; ++lane) {
    const std::optional<int> source =
        is_dpp8 ? (lane & ~7) | (control >> 3 * (lane & 7) & 7) : Dpp16Source(control, lane, lanes);
    if (!source) return std::nullopt;
    pattern.from_[static_cast<size_t>(lane)] = static_cast<uint8_t>(*source == kOutOfRange ? lane : *source);
    if (*source != kOutOfRange) pattern.in_range_ |= LaneSet{1} << lane;
    if ((rows >> lane / 16 & banks >> lane / 4 % 4 & 1) != 0) pattern.enabled_ |= LaneSet{1} << lane;
  }
  // DPP8 says it by the number that stands for its first source.
  constexpr int kDpp8ReadsInactive = 0xea;
  const int64_t fetches = instruction.Number(Field::kFetchInactive);
  pattern.reads_inactive_ = fetches == 1 || fetches == kDpp8ReadsInactive;
  pattern.writes_without_source_ = is_dpp8 || instruction.Number(Field::kBoundControl) != 0;
  return pattern;
}

LaneSet DppPattern::Readers(LaneSet exec) const {
  if (reads_inactive_ || exec == UINT64_MAX >> (kWidestWave - lanes_)) return in_range_;
  LaneSet readers = 0;
  for (size_t lane = 0; lane < lanes_; ++lane) readers |= (exec >> from_[lane] & 1) << lane;
  return readers & in_range_;
}

LaneSet DppPattern::Writers(LaneSet exec) const {
  return exec & enabled_ & (writes_without_source_ ? UINT64_MAX : Readers(exec));
}

void DppPattern::Permute(const LaneWords& from, LaneWords& to, LaneSet exec) const {
  const LaneSet readers = Readers(exec);
  for (size_t lane = 0; lane < lanes_; ++lane) to[lane] = IsLaneIn(readers, lane) ? from[from_[lane]] : 0;
}

}  // namespace wavecnt::inline emulator
