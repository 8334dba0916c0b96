#include "sim/paths/recorded_accesses.h"

#include <absl/hash/hash.h>

#include "emulator/each_lane.h"
#include "emulator/setup.h"

namespace wavecnt::inline sim {
namespace {

constexpr size_t kMostRecordedPatterns = 8192;

// Each from the first, so that a step through memory gives the same ones.
template <typename AddressOf>
LaneAddresses FromFirstLane(LaneSet active, const Operation& op, const AddressOf& address_of) {
  LaneAddresses lanes = {.active = active, .bytes = std::max<int>(op.access_bytes, 1)};
  const uint64_t first = active == 0 ? 0 : address_of(FirstLaneOf(active));
  ForEachLane(active, [&](size_t lane) { lanes.of_lane[lane] = static_cast<uint32_t>(address_of(lane) - first); });
  return lanes;
}

}  // namespace

// `kind` is whatever else decides the pattern.
template <typename Make>
std::shared_ptr<const AccessPattern> RecordedAccesses::PatternOf(const LaneAddresses& lanes, uint64_t kind,
                                                                 const Make& make) {
  if (patterns_.size() > kMostRecordedPatterns) patterns_.clear();
  std::shared_ptr<const AccessPattern>& pattern = patterns_[{absl::HashOf(lanes.of_lane), lanes.active, kind}];
  if (pattern == nullptr || pattern->lanes.of_lane != lanes.of_lane) {
    pattern = std::make_shared<AccessPattern>(make());
    ++patterns_made_;
  }
  return pattern;
}

Access RecordedAccesses::InLds(const Operation& op, const AccessAddresses& where) {
  if (!op.Has(Trait::kTouchesLds)) return {};
  const size_t first = where.lds == 0 ? 0 : FirstLaneOf(where.lds);
  const std::array starts = {where.in_lds[0][first], where.in_lds[op.Has(Trait::kTwoOffsets) ? 1 : 0][first]};
  LaneAddresses lanes = FromFirstLane(where.lds, op, [&](size_t lane) { return where.in_lds[0][lane]; });
  // A lane may lie before the first, and which dword a byte is in must not change.
  constexpr uint32_t kClearOfZero = 1U << 24;
  for (uint32_t& address : lanes.of_lane) address += kClearOfZero + starts[0] % 4;
  return AccessToLds(PatternOf(lanes, uint64_t{op.opcode + 1} << 40, [&] { return InBanks(lanes, op, target_); }),
                     starts);
}

Access RecordedAccesses::InMemory(const Operation& op, const AccessAddresses& where) {
  const bool is_scratch = where.global == 0 && where.scratch != 0;
  const auto address_of = [&](size_t lane) {
    if (!is_scratch) return where.address[lane] - GlobalMemory::kStartInSlot;
    // The lanes' dwords are interleaved.
    return where.address[lane] * static_cast<uint64_t>(target_.wave_size) + lane * op.access_bytes;
  };
  const LaneSet active = is_scratch ? where.scratch : where.global;
  const LaneAddresses lanes = FromFirstLane(active, op, address_of);
  const uint64_t first = active == 0 ? 0 : address_of(FirstLaneOf(active));
  const int line_bits = LineBits(timing_);
  const auto within_line = static_cast<uint32_t>(first & ((1U << line_bits) - 1));
  const uint64_t in_emulator = first + GlobalMemory::kStartInSlot;
  return {.pattern = PatternOf(lanes, uint64_t{op.access_bytes} << 32 | within_line,
                               [&] { return Coalesce(lanes, within_line, timing_); }),
          .first_line = first >> line_bits,
          .is_placed = true,
          .is_scratch = is_scratch,
          .is_of_dispatch = in_emulator >= LaunchSetup::kArgumentsAddress && in_emulator < LaunchSetup::kQueueAddress,
          .address = first};
}

Access RecordedAccesses::Of(const Operation& op, const AccessAddresses& where) {
  return op.IsLds() ? InLds(op, where) : InMemory(op, where);
}

}  // namespace wavecnt::inline sim
