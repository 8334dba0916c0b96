#include "emulator/overflow/address_check.h"

#include <fmt/core.h>

#include <cstdlib>

#include "emulator/waves/state.h"
#include "models/memory_addressing.h"

namespace wavecnt::inline emulator {
namespace {

using OverflowEffect = AddressOverflow::Effect;

// No tensor is this large, so such a number was meant to wrap.
constexpr int64_t kLargestMeantOffset = int64_t{1} << 46;
// A kernel that wants no range check gives a constant size of about 2 GiB, or nearly 4 GiB.
constexpr uint64_t kLeastConstantLimit = 0x7ffffff0;
constexpr uint64_t kLeastLimit = 0xfffff000;

bool IsExplainedBy(const WrapOrigin& origin, int64_t error) {
  if (error == 0 || !origin.exists() || error <= -kLargestMeantOffset || error >= kLargestMeantOffset) return false;
  return error > 0 ? origin.value > 0 : origin.misfit == WordMisfit::kNegative && !origin.is_carried;
}

class AddressCheck {
 public:
  AddressCheck(const RunStep& step, const AccessAddresses& where, const ExactRegisters& exact,
               const RegisterFile& registers, const Target& target)
      : step_(step), memory_(*step.memory), where_(where), exact_(exact), registers_(registers), target_(target) {}

  std::optional<AddressOverflow> Run() {
    if (memory_.is_tensor()) {
      CheckPair(memory_.tensor_groups[0].first + 2, 1, OverflowEffect::kMoves);
    } else if (memory_.form == AddressForm::kBuffer || memory_.form == AddressForm::kScalarBuffer) {
      if (where_.scratch == 0) CheckBuffer();
    } else if (where_.global != 0) {
      CheckFlat();
    }
    return found_;
  }

 private:
  void Report(const WrapOrigin& origin, OverflowEffect effect, int64_t bytes, size_t lane, int reg) {
    if (!found_) found_ = {origin, effect, bytes, lane, (exact_.marks(reg).from_missing & LaneBit(lane)) != 0};
  }

  void CheckPair(int reg, LaneSet lanes, OverflowEffect effect) {
    if (reg < kVgpr0) lanes &= -lanes;
    ForEachLane(lanes & exact_.marks(reg).kept & ~exact_.marks(reg + 1).unknown_upper, [&](size_t lane) {
      const ExactPair pair = {exact_.Read(reg, lane, registers_), exact_.Read(reg + 1, lane, registers_)};
      if (IsExplainedBy(pair.low.origin, ErrorOfPair(pair)))
        Report(pair.low.origin, effect, ErrorOfPair(pair), lane, reg);
    });
  }

  void CheckOffset(int reg, bool is_signed) {
    const int64_t scale = memory_.scales_offset ? memory_.bytes : 1;
    ForEachLane(where_.global & exact_.marks(reg).kept, [&](size_t lane) {
      const ExactWord offset = exact_.Read(reg, lane, registers_);
      const int64_t read = is_signed ? int64_t{static_cast<int32_t>(offset.word)} : int64_t{offset.word};
      const auto error = static_cast<int64_t>(static_cast<uint64_t>(offset.value) - static_cast<uint64_t>(read));
      if (!offset.is_signless && IsExplainedBy(offset.origin, error))
        Report(offset.origin, OverflowEffect::kMoves, error * scale, lane, reg);
    });
  }

  void CheckFlat() {
    for (const RegisterRange address : {memory_.scalar_address, memory_.vector_address}) {
      if (address.count == 2) CheckPair(address.first, where_.global, OverflowEffect::kMoves);
    }
    if (memory_.vector_address.count == 1)
      CheckOffset(memory_.vector_address.first, target_.Has(Capability::kLongBufferBase));
    if (!memory_.scalar_offset.empty()) CheckOffset(memory_.scalar_offset.first, false);
  }

  void CheckBuffer() {
    const int first = memory_.scalar_address.first;
    CheckPair(first, where_.global, OverflowEffect::kMovesBase);
    const bool has_offsets = memory_.has_vector_offset && !memory_.vector_address.empty();
    vector_offset_ = has_offsets ? memory_.vector_address.end() - 1 : kNull;
    scalar_offset_ = memory_.scalar_offset.empty() ? kNull : memory_.scalar_offset.first;
    const LaneSet suspects = where_.cut | exact_.marks(vector_offset_).kept | exact_.marks(scalar_offset_).kept;
    if ((suspects & where_.lanes) == 0) return;
    const auto word = [&](int index) { return registers_.scalar(first + index); };
    const BufferResource resource =
        DecodeBufferResource(target_, {word(0), word(1), word(2), word(3)}, memory_.has_index);
    size_ = static_cast<int64_t>(resource.records);
    is_sized_in_bytes_ = resource.check == RangeCheck::kRaw || resource.check == RangeCheck::kEmpty;
    is_unlimited_ = exact_.marks(first + 2).is_literal
                        ? resource.records >= kLeastConstantLimit
                        : resource.records >= kLeastLimit && resource.records <= UINT32_MAX;
    records_ = target_.Has(Capability::kLongBufferBase) ? LongRecords() : exact_.Read(first + 2, 0, registers_);
    ForEachLane(suspects & where_.lanes, [&](size_t lane) { CheckBufferLane(lane); });
  }

  // A size of 45 bits starts at the top of the second word, whose number so holds all of one that was shifted there.
  ExactWord LongRecords() const {
    constexpr int kFirstBit = 25;
    ExactWord records = exact_.Read(memory_.scalar_address.first + 1, 0, registers_);
    records.value >>= kFirstBit;
    records.word = static_cast<uint32_t>(records.value);
    return records.word == size_ ? records : ExactWord();
  }

  ExactWord OffsetIn(int reg, size_t lane) const {
    return reg == kNull ? ExactWord() : exact_.Read(reg, lane, registers_);
  }

  // A marker or a negative offset is there to have the lane dropped.
  static bool IsMeantAsOffset(const ExactWord& offset) {
    if (offset.is_signless || offset.value < 0 || offset.value >= kLargestMeantOffset) return false;
    return offset.origin.exists() || offset.word < ExactWord::kLeastMarker;
  }

  void CheckBufferLane(size_t lane) {
    const ExactSources parts = {OffsetIn(vector_offset_, lane), OffsetIn(scalar_offset_, lane), {}};
    if (!IsMeantAsOffset(parts[0]) || !IsMeantAsOffset(parts[1])) return;
    const int64_t meant = parts[0].value + parts[1].value + memory_.offset + memory_.constant_offset;
    const bool has_wrapped_size =
        !records_.is_signless && IsExplainedBy(records_.origin, records_.value - records_.word);
    const int64_t meant_size = has_wrapped_size && records_.value > 0 ? records_.value : size_;
    const bool is_kept = (where_.global & LaneBit(lane)) != 0;
    const bool is_wanted = is_sized_in_bytes_ ? is_unlimited_ || meant + memory_.bytes <= meant_size : is_kept;
    // What a load brings from beyond the end of a tensor is not used.
    if (!is_wanted && (!is_kept || step_.op.Has(Trait::kLoad))) return;
    for (const size_t part : {0U, 1U}) {
      const int64_t error = parts[part].value - parts[part].word;
      if (IsExplainedBy(parts[part].origin, error))
        Report(parts[part].origin, OverflowEffect::kMoves, error, lane, part == 0 ? vector_offset_ : scalar_offset_);
    }
    const LaneSet guessed = exact_.marks(vector_offset_).guessed() | exact_.marks(scalar_offset_).guessed();
    if (is_kept || meant + memory_.bytes <= size_) return;
    if (meant_size != size_)
      return Report(records_.origin, OverflowEffect::kShrinks, size_, lane, memory_.scalar_address.first + 2);
    WrapOrigin origin = CulpritAmong(parts);
    if (!origin.exists() && (guessed & LaneBit(lane)) != 0) return;
    if (origin.value < size_) origin = {meant, static_cast<uint32_t>(meant), step_.at, WordMisfit::kPastWord};
    Report(origin, OverflowEffect::kPassesLimit, size_, lane, vector_offset_);
  }

  const RunStep& step_;
  const MemoryStep& memory_;
  const AccessAddresses& where_;
  const ExactRegisters& exact_;
  const RegisterFile& registers_;
  const Target& target_;
  std::optional<AddressOverflow> found_;
  // Of a buffer access.
  int vector_offset_ = kNull;
  int scalar_offset_ = kNull;
  int64_t size_ = 0;
  ExactWord records_;
  bool is_sized_in_bytes_ = false;
  bool is_unlimited_ = false;
};

std::string DescribeWrap(const AddressOverflow& overflow) {
  const WrapOrigin& origin = overflow.origin;
  if (overflow.effect == OverflowEffect::kPassesLimit)
    return fmt::format("an offset of {} is past the {} bytes that its buffer resource can reach", origin.value,
                       overflow.bytes);
  const char* what = overflow.effect == OverflowEffect::kShrinks ? "a buffer's size" : "an offset";
  if (origin.has_cut_factor)
    return fmt::format("{} of {} becomes {}, since a factor has more than 24 bits", what, origin.value, origin.word);
  if (origin.value < 0)
    return fmt::format("{} of {} is taken as unsigned, and becomes {}", what, origin.value, origin.word);
  if (origin.value <= UINT32_MAX)
    return fmt::format("{} of {} is taken as signed, and becomes {}", what, origin.value,
                       static_cast<int32_t>(origin.word));
  return fmt::format("{} of {} wraps round to {}", what, origin.value, origin.word);
}

}  // namespace

std::optional<AddressOverflow> FindAddressOverflow(const RunStep& step, const AccessAddresses& where,
                                                   const ExactRegisters& exact, const RegisterFile& registers,
                                                   const Target& target) {
  return AddressCheck(step, where, exact, registers, target).Run();
}

RunFault DescribeOverflow(const AddressOverflow& overflow, const RunStep& access, size_t wave) {
  const std::string who = NameOfAccessor(*access.memory, overflow.lane, wave);
  const bool writes = access.op.traits.HasAny({Trait::kStore, Trait::kAtomic, Trait::kStoresFromLds});
  const std::string effect =
      overflow.effect >= OverflowEffect::kShrinks
          ? fmt::format("the range check drops the {} of {}", writes ? "write" : "read", who)
          : fmt::format("{} {} {} bytes too {}{}", who, writes ? "writes" : "reads", std::abs(overflow.bytes),
                        overflow.bytes > 0 ? "low" : "high",
                        overflow.effect == OverflowEffect::kMovesBase ? ", by the base of its buffer resource" : "");
  RunFault fault = {
      .rule = Rule::kAddressOverflow, .instruction = overflow.origin.at, .message = DescribeWrap(overflow)};
  if (overflow.origin.at == access.at) {
    fault.message += "; " + effect;
  } else {
    fault.producer = access.at;
    fault.producer_note = "so here " + effect;
  }
  return fault;
}

}  // namespace wavecnt::inline emulator
