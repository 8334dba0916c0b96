#include "lanes/footprints.h"

#include <algorithm>
#include <bit>
#include <span>

#include "models/lds_addressing.h"
#include "models/tensor_descriptor.h"

namespace wavecnt::inline lanes {
namespace {

// Kernels aim a lane far past the end of LDS, or at -1, to have it dropped. From here on it looks like a bad index.
constexpr uint32_t kFirstNegativeAddress = 0xfffff000;

// Past the end of LDS in the lanes that miss its aperture. Unlike Executor::AddressOf, this keeps the carry from a
// lane's offset into a scalar base, since the upper word decides.
Word FlatAddressInLds(const Executor& executor, const Wave& wave, const Operation& op) {
  constexpr uint32_t kPlainOffsets = 1U << 27;  // Below this, one is not negative and does not wrap when it is scaled.
  std::optional<Wide> address;
  Word is_plain = 1;
  for (const Operand& operand : op.operands) {
    if (operand.role != Role::kAddress && operand.role != Role::kOffset && operand.role != Role::kDescriptor) continue;
    const Wide part = executor.PartOfAddress(wave, op, operand);
    address = address ? *address + part : part;
    if (operand.registers.IsVector() && operand.registers.count == 1)
      is_plain = Equal(executor.Read(wave, operand.registers.first) & ~(kPlainOffsets - 1), 0);
  }
  const Word unknown = executor.values().unknown();
  return address ? Select(is_plain, Select(Equal(address->high, kLdsBase), address->low, INT32_MAX), unknown) : unknown;
}

}  // namespace

// Where sources differ on the bits that M0 has set, the address is not known. A simulation takes them to count.
Word Footprints::BaseInM0(const Wave& wave, const Operation& op) const {
  const M0Base base = M0BaseOf(executor_.target(), op);
  const Word m0 = executor_.Read(wave, kM0);
  if (executor_.dispatch().is_run()) return m0 & (base.added | base.disputed);
  return (m0 & base.disputed) == 0 ? m0 & base.added : values_.unknown();
}

LaneAccess Footprints::LanesOf(const Wave& wave, const Operation& op, size_t part) const {
  LaneAccess access = {0, op.immediate, op.access_bytes};
  if (op.events.HasAny({Event::kAsyncLoad, Event::kAsyncStore})) {
    const auto* address = std::ranges::find_if(
        op.operands, [](const Operand& o) { return o.role == Role::kData || o.bank == Bank::kDestination; });
    access.address = address == op.operands.end() ? values_.unknown() : executor_.Read(wave, address->registers.first);
  } else if (IsDirect(op) || op.Has(Trait::kAddsThreadId)) {
    // A byte or a short takes a dword, and three dwords take the room of four.
    access.bytes = std::max(access.bytes, 4);
    access.address = BaseInM0(wave, op) + values_.lane_numbers() * std::bit_ceil(static_cast<uint32_t>(access.bytes));
  } else if (op.Has(Trait::kCountsInLds)) {
    access = {BaseInM0(wave, op), op.immediate, 4};
  } else if (op.Has(Trait::kReadsLdsDirect)) {
    // Above the address, M0 has the size of the value, as a power of two.
    const Word size = BitField(executor_.Read(wave, kM0), 16, 2);
    access = {size.is_number() ? BaseInM0(wave, op) : values_.unknown(), 0, 1 << std::min(size.bits, 2U)};
  } else if (op.Has(Trait::kGenericFlat)) {
    access.address = FlatAddressInLds(executor_, wave, op);
  } else {
    access.address = executor_.ReadWide(wave, op.Find(Role::kAddress)).low;
    if (op.Has(Trait::kTwoOffsets)) access.offset = static_cast<int32_t>(op.recipe->offsets[part]);
  }
  return access;
}

std::optional<Footprints::Parts> Footprints::Of(const Wave& wave, const Operation& op) {
  if (op.traits.HasAny({Trait::kIndirectLds, Trait::kInterpolate}) || op.unit == Unit::kParamLoad ||
      op.Is(Special::kAsyncBarrierArrive))
    return std::nullopt;
  // M0 names the workgroups of a cluster that a load also writes to.
  if (op.events.Has(Event::kAsyncLoad) && op.Reads(Registers(kM0)) && (executor_.Read(wave, kM0) & 0xffff) != 0)
    return std::nullopt;
  // A transposing read needs every lane to be active.
  const Wide exec = executor_.Exec(wave);
  const bool lacks_lanes = values_.BitsOf(exec.low).most() != UINT32_MAX ||
                           values_.BitsOf(exec.high).most() != values_.all_lanes().high.bits;
  if (op.Has(Trait::kLoadsByLane) && !op.Has(Trait::kAddsThreadId) && lacks_lanes) return std::nullopt;
  auto size = static_cast<int32_t>(MostLdsBytes(executor_.target()));
  // Up to gfx8 it is M0 that says where LDS ends. If that is not known, any lane may be dropped.
  const bool has_limit = op.IsLds() && executor_.target().Has(Capability::kLdsLimitInM0) &&
                         !op.traits.HasAny({Trait::kCountsInLds, Trait::kAddsThreadId});
  const Word limit = has_limit ? executor_.Read(wave, kM0) : UINT32_MAX;
  if (limit.is_number() && std::cmp_less(limit.bits, size)) size = static_cast<int32_t>(limit.bits);
  Parts parts;
  for (size_t part = 0; part < (op.Has(Trait::kTwoOffsets) ? 2 : 1); ++part) {
    const LaneAccess access = op.Has(Trait::kTensor) ? LaneAccess() : LanesOf(wave, op, part);
    std::optional<Footprint> footprint = op.Has(Trait::kTensor) ? OfTensor(wave, op) : OfLanes(access, exec);
    if (!footprint) return std::nullopt;
    footprint->hull.end = std::min(footprint->hull.end, size);
    if (!limit.is_number()) footprint->certain = 0;
    // Kernels aim an access past the end of LDS to have it dropped.
    parts.push_back(footprint->hull.empty() ? Footprint{.hull = {}, .goes_below_start = footprint->goes_below_start}
                                            : *footprint);
  }
  return parts;
}

// The lanes are measured without the offset, so that accesses which differ only in that share the work. An offset
// wraps, and so can bring any address into LDS: if a lane lies outside, they are measured again with it.
std::optional<Footprint> Footprints::OfLanes(LaneAccess access, Wide exec) {
  const auto offset = static_cast<uint32_t>(access.offset);
  // A lane whose address may be masked to a number outside LDS is treated as a lane that may be inactive.
  const bool is_masked = values_.Is(access.address, Node::Kind::kMasked) &&
                         values_[access.address].masked().number.bits + offset >= MostLdsBytes(executor_.target());
  const Word address = values_.Flat(is_masked ? values_[access.address].masked().vector : access.address);
  std::optional<Measured> measured = Measure({address, 0, access.bytes}, exec);
  if (!measured) return std::nullopt;
  // Up to gfx8, a mode says whether an address is rounded down to the size of the access.
  const bool is_aligned =
      ((measured->address_bits | offset) & (std::bit_ceil(static_cast<uint32_t>(access.bytes)) - 1)) == 0;
  if (!is_aligned && executor_.target().Has(Capability::kLdsLimitInM0)) return std::nullopt;
  ByteRange& hull = measured->footprint.hull;
  if (measured->drops_lanes || hull.begin + access.offset < 0) {
    measured = Measure({address, access.offset, access.bytes}, exec);
  } else {
    hull = {hull.begin + access.offset, hull.end + access.offset};
  }
  if (is_masked) measured->footprint.certain = 0;
  return measured->footprint;
}

std::optional<Footprints::Measured> Footprints::Measure(LaneAccess access, Wide exec) {
  const auto known = [&](Word word) { return std::bit_cast<uint64_t>(values_.BitsOf(word)); };
  const uint64_t extent = uint64_t{static_cast<uint32_t>(access.offset)} << 32 | static_cast<uint32_t>(access.bytes);
  const auto [found, is_new] =
      measured_.try_emplace({std::bit_cast<uint64_t>(access.address), known(exec.low), known(exec.high), extent});
  if (!is_new) return found->second;
  const Lanes lanes = values_.LanesOf(access.address);
  const std::array halves = {values_.BitsOf(exec.low), values_.BitsOf(exec.high)};
  const uint32_t size = MostLdsBytes(executor_.target());
  Measured measured;
  Footprint& footprint = measured.footprint;
  LaneStarts possible = {.bytes = access.bytes};
  LaneStarts certain = {.bytes = access.bytes};
  for (size_t lane = 0; lane < values_.wave_size(); ++lane) {
    const KnownBits active = halves[lane / 32];
    if ((active.most() >> lane % 32 & 1) == 0) continue;
    if (!lanes[lane].is_exact()) return std::nullopt;
    const uint32_t begin = lanes[lane].value + static_cast<uint32_t>(access.offset);
    if (begin >= size) {
      measured.drops_lanes = true;
      if (begin >= kFirstNegativeAddress && begin != UINT32_MAX) footprint.goes_below_start = true;
      continue;
    }
    measured.address_bits |= begin;
    possible.starts[possible.count++] = static_cast<int32_t>(begin);
    if ((active.least() >> lane % 32 & 1) != 0) certain.starts[certain.count++] = static_cast<int32_t>(begin);
  }
  if (possible.count == 0) return found->second = measured;
  const auto [first, last] = std::ranges::minmax(std::span(possible.starts).first(possible.count));
  footprint.hull = {first, last + access.bytes};
  footprint.possible = Intern(possible, first);
  footprint.certain = certain.count == possible.count ? footprint.possible : Intern(certain, first);
  return found->second = measured;
}

size_t Footprints::KeyHash::operator()(const LaneStarts& lanes) const {
  uint64_t sum = lanes.count << 8 | static_cast<uint64_t>(lanes.bytes);
  for (size_t index = 0; index < lanes.count; ++index)
    sum += static_cast<uint64_t>(lanes.starts[index]) * (0x9e3779b1 * index | 1);
  return Mix(sum);
}

// Most accesses are an earlier one at another place, and need not be sorted again.
uint32_t Footprints::Intern(LaneStarts& lanes, int32_t first) {
  const std::span starts = std::span(lanes.starts).first(lanes.count);
  for (int32_t& start : starts) start -= first;
  const auto [found, is_new] = by_lanes_.try_emplace(lanes);
  if (!is_new) return found->second;
  Pattern ranges;
  ranges.reserve(starts.size());
  for (const int32_t start : starts) ranges.push_back({start, start + lanes.bytes});
  return found->second = Intern(std::move(ranges), 0);
}

// From the fields of its descriptor. A tile is packed in LDS, but for the padding that the descriptor asks for.
std::optional<Footprint> Footprints::OfTensor(const Wave& wave, const Operation& op) {
  std::vector<RegisterRange> groups;
  for (const Operand& operand : op.operands) {
    if (operand.role == Role::kAddress) groups.push_back(operand.registers);
  }
  bool is_known = true;
  using Fields = TensorFields;
  // Each of these lies within one register.
  const auto field = [&](TensorField place) -> uint32_t {
    if (place.group >= groups.size()) return 0;
    const int reg = groups[place.group].first + static_cast<int>(place.first_bit / 32);
    const Word value = BitField(executor_.Read(wave, reg), place.first_bit % 32, place.width);
    is_known = is_known && value.is_number();
    return value.bits;
  };
  if (field(Fields::kCount) == 0 && is_known) return Footprint();
  const int64_t size = MostLdsBytes(executor_.target());
  const int64_t first = field(Fields::kLdsAddress);
  int64_t bytes = field(Fields::kTile[0]) << field(Fields::kElementShift);
  for (const TensorField tile : std::span(Fields::kTile).subspan(1))
    bytes = std::min(std::min(bytes, size) * std::max<int64_t>(field(tile), 1), size);
  const bool pads = field(Fields::kPads) != 0 && op.Has(Trait::kLoad);
  const int64_t run = pads ? static_cast<int64_t>(TensorBytesBetweenGaps(field(Fields::kPadInterval))) : size;
  const int64_t gap = pads ? static_cast<int64_t>(TensorGapBytes(field(Fields::kPadAmount))) : 0;
  // It may also gather, write to the other workgroups of a cluster, iterate, or signal a barrier in LDS.
  for (const TensorField other :
       {Fields::kGathers, Fields::kMulticastMask, Fields::kIterates, Fields::kSignalsBarrier}) {
    if (field(other) != 0 || !is_known) return std::nullopt;
  }
  Pattern ranges;
  for (int64_t begin = first; bytes > 0 && begin < size; begin += run + gap, bytes -= run)
    ranges.push_back({static_cast<int32_t>(begin), static_cast<int32_t>(begin + std::min(run, bytes))});
  if (ranges.empty()) return Footprint();
  const ByteRange hull = {ranges.front().begin, ranges.back().end};
  const uint32_t pattern = Intern(std::move(ranges), hull.begin);
  return Footprint{hull, pattern, pattern};
}

uint32_t Footprints::Intern(Pattern ranges, int32_t first) {
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  Pattern pattern;
  for (const ByteRange range : ranges) {
    if (pattern.empty() || range.begin - first > pattern.back().end) pattern.push_back({range.begin - first, 0});
    pattern.back().end = std::max(pattern.back().end, range.end - first);
  }
  const auto [found, is_new] = by_ranges_.try_emplace(pattern, patterns_.size());
  if (is_new) patterns_.push_back(std::move(pattern));
  return found->second;
}

ByteRange Footprints::Overlap(const Footprint& a, const Footprint& b, bool is_certain) {
  const int32_t shift = b.hull.begin - a.hull.begin;
  const uint32_t left = is_certain ? a.certain : a.possible;
  const uint32_t right = is_certain ? b.certain : b.possible;
  const auto [found, is_new] = overlaps_.try_emplace({uint64_t{left} << 32 | right, shift});
  ByteRange& common = found->second;
  auto other = patterns_[right].begin();
  for (auto own = patterns_[left].begin();
       is_new && common.empty() && own != patterns_[left].end() && other != patterns_[right].end();) {
    common = {std::max(own->begin, other->begin + shift), std::min(own->end, other->end + shift)};
    ++(own->end < other->end + shift ? own : other);
  }
  if (common.empty()) return {};
  return {common.begin + a.hull.begin, std::min({common.end + a.hull.begin, a.hull.end, b.hull.end})};
}

}  // namespace wavecnt::inline lanes
