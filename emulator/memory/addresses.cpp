#include "emulator/memory/addresses.h"

#include <algorithm>
#include <bit>

#include "emulator/each_lane.h"
#include "models/memory_addressing.h"

namespace wavecnt::inline emulator {
namespace {

const LaneWords& WordsOrZeros(const RegisterFile& registers, bool is_present, int reg) {
  static constexpr LaneWords kZeros = {};
  return is_present ? registers.vector(reg) : kZeros;
}

uint32_t ScalarOffset(const MemoryStep& step, const RegisterFile& registers) {
  return step.scalar_offset.empty() ? step.constant_offset : registers.scalar(step.scalar_offset.first);
}

void FindLdsAddresses(const MemoryStep& step, const RegisterFile& registers, AccessAddresses& found) {
  const uint32_t base = (registers.scalar(kM0) & step.m0_bits) + step.lds_offsets[0];
  const auto lanes = static_cast<size_t>(registers.lanes);
  found.lds = found.lanes;
  if (step.has_lds_limit) found.lds_limit = registers.scalar(kM0);
  if (step.lds_form == LdsForm::kRegister) {
    const LaneWords& addresses = registers.vector(step.lds_address);
    for (size_t part = 0; std::cmp_less(part, step.parts); ++part) {
      const uint32_t offset = step.lds_offsets[part];
      for (size_t lane = 0; lane < lanes; ++lane) found.in_lds[part][lane] = addresses[lane] + offset;
    }
    return;
  }
  // Three dwords take the room of four.
  const uint32_t stride = step.lds_form == LdsForm::kCounter ? 0 : std::bit_ceil<uint32_t>(step.lds_bytes());
  for (uint32_t lane = 0; lane < lanes; ++lane) found.in_lds[0][lane] = base + stride * lane;
  if (step.lds_form == LdsForm::kCounter) found.lds &= -found.lds;
  if (step.lds_form == LdsForm::kOperand) found.lanes = found.lds = 1;
}

void FindFlatAddresses(const MemoryStep& step, const RegisterFile& registers, const Target& target,
                       AccessAddresses& found) {
  const auto lanes = static_cast<size_t>(registers.lanes);
  const uint64_t base = static_cast<uint64_t>(step.offset) +
                        (step.scalar_address.empty() ? 0 : registers.Pair(step.scalar_address.first));
  const LaneWords& low = WordsOrZeros(registers, !step.vector_address.empty(), step.vector_address.first);
  found.global = found.lanes;
  if (step.vector_address.count == 2) {
    const LaneWords& high = registers.vector(step.vector_address.first + 1);
    for (size_t lane = 0; lane < lanes; ++lane) found.address[lane] = base + (low[lane] | uint64_t{high[lane]} << 32);
  } else {
    const uint64_t scale = step.scales_offset ? static_cast<uint64_t>(step.bytes) : 1;
    const bool is_signed = target.Has(Capability::kLongBufferBase);
    for (size_t lane = 0; lane < lanes; ++lane) {
      const uint64_t offset = is_signed ? static_cast<uint64_t>(static_cast<int32_t>(low[lane])) : low[lane];
      found.address[lane] = base + offset * scale + (step.adds_lane ? 4 * lane : 0);
    }
  }
  if (step.form != AddressForm::kFlat) return;
  ForEachLane(found.lanes, [&](size_t lane) {
    const uint64_t address = found.address[lane];
    // The hardware picks the aperture before it adds the instruction's offset.
    const auto high = static_cast<uint32_t>((address - static_cast<uint64_t>(step.offset)) >> 32);
    const bool is_scratch = high >> 26 == kScratchAperture >> 26;
    if (high != kLdsAperture && !is_scratch) return;
    found.global &= ~LaneBit(lane);
    (is_scratch ? found.scratch : found.lds) |= LaneBit(lane);
    found.address[lane] = found.in_lds[0][lane] = static_cast<uint32_t>(address);
  });
}

void FindScratchAddresses(const MemoryStep& step, const RegisterFile& registers, AccessAddresses& found) {
  const uint32_t base = static_cast<uint32_t>(step.offset) +
                        (step.scalar_address.empty() ? 0 : registers.scalar(step.scalar_address.first));
  const LaneWords& offsets = WordsOrZeros(registers, !step.vector_address.empty(), step.vector_address.first);
  const auto scale = static_cast<uint32_t>(step.scales_offset ? step.bytes : 1);
  found.scratch = found.lanes;
  ForEachLane(found.lanes, [&](size_t lane) { found.address[lane] = base + offsets[lane] * scale; });
}

BufferResource ResourceOf(const MemoryStep& step, const RegisterFile& registers, const Target& target) {
  const int first = step.scalar_address.first;
  return DecodeBufferResource(
      target,
      {registers.scalar(first), registers.scalar(first + 1), registers.scalar(first + 2), registers.scalar(first + 3)},
      step.has_index);
}

// Each dword is checked by itself, but an atomic is kept or dropped whole.
int BytesInRange(const MemoryStep& step, uint64_t offset, uint64_t size) {
  if (offset >= size) return 0;
  const uint64_t room = size - offset;
  if (std::cmp_greater_equal(room, step.bytes)) return step.bytes;
  return step.bytes < 4 || step.action == MemoryAction::kAtomic ? 0 : static_cast<int>(room & ~uint64_t{3});
}

void KeepBytes(const MemoryStep& step, size_t lane, int bytes, AccessAddresses& found) {
  if (bytes == step.bytes) return;
  if (bytes == 0) found.global &= ~LaneBit(lane);
  found.cut |= LaneBit(lane);
  found.kept[lane] = static_cast<uint8_t>(bytes);
}

void FindBufferAddresses(const MemoryStep& step, const RegisterFile& registers, const Target& target,
                         AccessAddresses& found) {
  const BufferResource resource = ResourceOf(step, registers, target);
  const LaneWords& indices = WordsOrZeros(registers, step.has_index, step.vector_address.first);
  const LaneWords& offsets = WordsOrZeros(registers, step.has_vector_offset, step.vector_address.end() - 1);
  const uint32_t scalar = ScalarOffset(step, registers);
  // Scratch interleaves the lanes' dwords, so what is added for the whole wave counts once for each lane.
  if (resource.base >> 32 == kScratchResourceBase >> 32) {
    const uint32_t base = (static_cast<uint32_t>(resource.base) + scalar) / static_cast<uint32_t>(registers.lanes) +
                          static_cast<uint32_t>(step.offset);
    found.scratch = found.lanes;
    return ForEachLane(found.lanes, [&](size_t lane) { found.address[lane] = base + offsets[lane]; });
  }
  found.is_known = !resource.is_swizzled || found.lanes == 0;
  found.global = found.lanes;
  ForEachLane(found.lanes, [&](size_t lane) {
    uint64_t offset = offsets[lane] + static_cast<uint64_t>(step.offset);
    if (resource.wraps_offset) offset = static_cast<uint32_t>(offset);
    const uint64_t index = indices[lane] + (resource.adds_lane ? lane : 0);
    const uint64_t within = index * resource.stride + offset + scalar;
    found.address[lane] = resource.base + within;
    if (resource.check == RangeCheck::kRaw)
      return KeepBytes(step, lane, BytesInRange(step, within, resource.records), found);
    if (resource.check == RangeCheck::kNone) return;
    const bool has_record = resource.check != RangeCheck::kEmpty && index < resource.records;
    const uint64_t size = resource.check == RangeCheck::kStructured ? resource.stride : UINT64_MAX;
    KeepBytes(step, lane, has_record ? BytesInRange(step, offset, size) : 0, found);
  });
}

// The scalar cache ignores the low bits of an address.
void FindScalarAddress(const MemoryStep& step, const RegisterFile& registers, const Target& target,
                       AccessAddresses& found) {
  const uint64_t scale = step.scales_offset ? static_cast<uint64_t>(step.bytes) : 1;
  const uint64_t offset = static_cast<uint64_t>(step.offset) + ScalarOffset(step, registers) * scale;
  const uint64_t aligned = ~static_cast<uint64_t>(std::min(step.bytes, 4) - 1);
  found.lanes = found.global = 1;
  if (step.form == AddressForm::kScalar) {
    found.address[0] = (registers.Pair(step.scalar_address.first) + offset) & aligned;
    return;
  }
  const BufferResource resource = ResourceOf(step, registers, target);
  found.address[0] = (resource.base + offset) & aligned;
  KeepBytes(step, 0, BytesInRange(step, offset & aligned, resource.records * std::max(resource.stride, 1U)), found);
}

}  // namespace

bool AccessAddresses::LeadsTheSameWay(const AccessAddresses& other, int lane, int parts) const {
  const LaneSet bit = LaneBit(static_cast<size_t>(lane));
  const auto at = static_cast<size_t>(lane);
  if ((((global ^ other.global) | (scratch ^ other.scratch) | (lds ^ other.lds)) & bit) != 0) return false;
  if (((global | scratch) & bit) != 0 && address[at] != other.address[at]) return false;
  return (lds & bit) == 0 ||
         (in_lds[0][at] == other.in_lds[0][at] && (parts == 1 || in_lds[1][at] == other.in_lds[1][at]));
}

void FindAddresses(const MemoryStep& step, const RegisterFile& registers, const Target& target,
                   AccessAddresses& found) {
  found.lanes = registers.exec();
  // A transposing load runs on every lane, if any is active.
  if (step.transposition && found.lanes != 0) found.lanes = registers.all_lanes();
  found.global = found.scratch = found.lds = found.cut = 0;
  found.is_known = true;
  found.lds_limit = UINT32_MAX;
  if (step.lds_form != LdsForm::kNone) FindLdsAddresses(step, registers, found);
  switch (step.form) {
    case AddressForm::kNone:
      return;
    case AddressForm::kGlobal:
    case AddressForm::kFlat:
      return FindFlatAddresses(step, registers, target, found);
    case AddressForm::kScratch:
      return FindScratchAddresses(step, registers, found);
    case AddressForm::kBuffer:
      return FindBufferAddresses(step, registers, target, found);
    case AddressForm::kScalar:
    case AddressForm::kScalarBuffer:
      return FindScalarAddress(step, registers, target, found);
  }
}

}  // namespace wavecnt::inline emulator
