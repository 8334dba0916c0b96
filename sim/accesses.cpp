#include "sim/accesses.h"

#include <algorithm>
#include <bit>

#include "lanes/scratch_buffer.h"
#include "sim/what_if.h"

namespace wavecnt::inline sim {
namespace {

using Kind = Node::Kind;

constexpr size_t kMostPatterns = 8192;
constexpr int kDeepestName = 64;
constexpr uint64_t kPlaceMask = ~uint64_t{0} << kPlaceBits;
constexpr uint32_t kBankBits = 0xfc;

uint64_t PlaceOfScratch(uint32_t slot) { return Mix(slot + 1) & kPlaceMask; }
uint64_t PlaceOfSpace(uint64_t space) { return Mix(space) & kPlaceMask; }

// Whether it is a load that gives the same value each time. Any other has its step in its third part, which is then 4
// or more.
bool IsSteadyLoad(const Node& node) { return node.source == Source::kMemory && node.parts[2].bits < 4; }

}  // namespace

// Three dwords need the alignment of four.
Access AccessToLds(std::shared_ptr<const AccessPattern> pattern, std::array<uint32_t, 2> starts) {
  Access access = {.pattern = std::move(pattern), .lds_starts = starts};
  if (access.pattern == nullptr || access.pattern->lanes.bytes < 8 || access.pattern->lanes.active == 0) return access;
  const auto first = static_cast<size_t>(std::countr_zero(access.pattern->lanes.active));
  const uint32_t bits = access.LdsAddress(0, first) | access.LdsAddress(1, first) | access.pattern->step_bits;
  access.is_unaligned = bits % std::bit_ceil(static_cast<uint32_t>(access.pattern->lanes.bytes)) != 0;
  return access;
}

Accesses::Accesses(const Program& program, const Function& function, const Timing& timing, Runner& runner,
                   const WhatIf* what_if)
    : program_(program),
      timing_(timing),
      runner_(runner),
      values_(runner.values()),
      footprints_(runner.executor()),
      scratch_buffer_(FindScratchBuffer(program, function).registers) {
  if (what_if != nullptr) changes_ = std::make_shared<AccessChanges>(program, timing, *what_if);
}

// A lane that may be active is taken to be.
uint64_t Accesses::ActiveLanes(const Wave& wave) const {
  const Wide exec = runner_.executor().Exec(wave);
  return uint64_t{values_.BitsOf(exec.high).most()} << 32 | values_.BitsOf(exec.low).most();
}

// An unknown mask or branch may choose between an address and a number that drops the access. This takes the address.
Word Accesses::Plain(Word word) const {
  while (values_.Is(word, Kind::kMasked) || values_.Is(word, Kind::kChoice)) {
    const std::array<Word, 4>& parts = values_[word].parts;
    word = parts[1].is_number() ? parts[2] : parts[1];
  }
  return word;
}

uint64_t Accesses::LanesBelow(Word flat, uint32_t limit) const {
  if (flat.is_number()) return flat.bits < limit ? UINT64_MAX : 0;
  const Lanes& lanes = values_.LanesOfVector(flat);
  uint32_t most = 0;
  for (const KnownBits lane : lanes) most |= lane.value;
  if (most < limit) return UINT64_MAX;
  uint64_t below = 0;
  for (size_t lane = 0; lane < lanes.size(); ++lane) below |= uint64_t{lanes[lane].value < limit ? 1U : 0U} << lane;
  return below;
}

bool Accesses::Gather(Word flat, uint32_t needed_bits, LaneAddresses& addresses) const {
  const Lanes lanes = values_.LanesOf(flat);
  uint32_t known = UINT32_MAX;
  for (size_t lane = 0; lane < values_.wave_size(); ++lane) {
    addresses.of_lane[lane] = lanes[lane].value;
    known &= (addresses.active >> lane & 1) != 0 ? lanes[lane].known : UINT32_MAX;
  }
  return (known & needed_bits) == needed_bits;
}

Access Accesses::Supposed(uint32_t at, Access access) {
  if (changes_ != nullptr) return changes_->Of(at, std::move(access));
  return access;
}

Access Accesses::InLds(const Operation& op, const Wave& wave) {
  if (!op.Has(Trait::kTouchesLds) || op.Has(Trait::kIndirectLds)) return {};
  const LaneAccess first = footprints_.LanesOf(wave, op, 0);
  Word word = Plain(first.address);
  uint32_t start = values_.Is(word, Kind::kOffset) ? values_.BitsOf(values_[word].parts[0]).value : 0;
  // Adding the same to every lane only turns the banks round.
  if (values_.Is(word, Kind::kOffset)) word = values_[word].parts[1];
  word = values_.Flat(word);
  if (values_.IsUniform(word)) word = values_.BitsOf(word).value;
  start += FirstLane(word);
  const int32_t second_offset = op.Has(Trait::kTwoOffsets) ? footprints_.LanesOf(wave, op, 1).offset : first.offset;
  const std::array starts = {start + static_cast<uint32_t>(first.offset), start + static_cast<uint32_t>(second_offset)};
  if (word.is_number()) word = 0;
  const uint64_t active = ActiveLanes(wave);
  const auto [found, is_new] =
      patterns_.try_emplace(Key{ShapeOf(word), active, uint64_t{op.opcode + 1} << 40 | FirstLane(word) % 4});
  if (!is_new) return AccessToLds(found->second, starts);
  LaneAddresses addresses = {.active = active, .bytes = std::max<int>(op.access_bytes, 1)};
  if (!Gather(word, kBankBits, addresses)) return {};
  found->second = std::make_shared<AccessPattern>(InBanks(addresses, op, program_.target));
  return AccessToLds(found->second, starts);
}

// Sums have the sum of their parts' names, so that the order of the additions does not matter.
Accesses::Name Accesses::NameOf(Word uniform, int depth) {
  if (uniform.is_number()) return {static_cast<uint64_t>(int64_t{static_cast<int32_t>(uniform.bits)})};
  if (const auto found = names_.find(uniform.bits); found != names_.end()) return found->second;
  const Node& node = values_[uniform];
  Name name;
  if (depth == kDeepestName || node.source == Source::kMerged) {
    name = {Mix(uniform.bits + (era_ << 32)) & kPlaceMask, {Origin::kOther}};
  } else if (values_.IsTerm(uniform, Primitive::kAdd)) {
    const Name first = NameOf(node.parts[0], depth + 1);
    const Name second = NameOf(node.parts[1], depth + 1);
    name = {first.place + second.place, first.origins | second.origins};
  } else {
    name.place = Index(node.source) << 8 | Index(node.primitive);
    for (const Word part : node.parts) {
      const Name of_part = NameOf(part, depth + 1);
      name = {Mix(name.place + 1) + of_part.place, name.origins | of_part.origins};
    }
    name = {Mix(name.place) & kPlaceMask, OriginsOf(node, name.origins)};
  }
  return names_[uniform.bits] = name;
}

// Of a node that is no sum.
EnumSet<Accesses::Origin> Accesses::OriginsOf(const Node& node, EnumSet<Origin> of_parts) {
  if (node.kind != Kind::kInput) {
    if (of_parts.Has(Origin::kPointer)) of_parts.Add(Origin::kStride);
    return of_parts;
  }
  if (node.source == Source::kArgument) return {Origin::kPointer};
  return {IsSteadyLoad(node) && !of_parts.Has(Origin::kOther) ? Origin::kIndex : Origin::kOther};
}

void Accesses::AddPart(Wide part, Address& address) {
  Word low = Plain(part.low);
  const bool has_name = values_.Is(low, Kind::kOffset) || (!low.is_number() && values_.IsUniform(low));
  if (has_name) {
    const bool is_uniform = values_.IsUniform(low);
    const Name name = NameOf(is_uniform ? low : values_[low].parts[0]);
    address.base += name.place;
    address.origins = address.origins | name.origins;
    low = is_uniform ? 0 : values_[low].parts[1];
  } else if (values_.IsUniform(part.high)) {
    address.base += uint64_t{values_.BitsOf(part.high).value} << 32;
  } else {
    address.base += uint64_t{values_.LanesOf(part.high)[0].value} << 32;
  }
  if (low.is_number()) {
    address.base += low.bits;
  } else {
    address.lanes = address.lanes + low;
  }
}

// A raw buffer drops the lanes that lie past its end, which is how a tile's spare rows are left out.
void Accesses::ApplyDescriptor(const Operation& op, const Wave& wave, Address& address) {
  const auto read = [&](int word) { return runner_.executor().Read(wave, op.Find(Role::kDescriptor).first + word); };
  const bool is_usual = !program_.target.Has(Capability::kLongBufferBase);
  const RegisterRange registers = op.Find(Role::kAddress);
  const Wide part = runner_.executor().ReadWide(wave, registers);
  AddPart(
      {op.Has(Trait::kIndexedBuffer) ? part.low * (is_usual ? BitField(read(1), 16, 14) : values_.unknown()) + part.high
                                     : part.low},
      address);
  if (const Word size = read(2);
      is_usual && size.is_number() && !op.Has(Trait::kIndexedBuffer) && address.base >> 32 == 0)
    address.limit = size.bits - static_cast<uint32_t>(std::min<uint64_t>(address.base, size.bits));
  AddPart({read(0), read(1) & 0xffff}, address);
}

Accesses::Address Accesses::AddressOf(const Operation& op, const Wave& wave) {
  Address address = {.base =
                         static_cast<uint64_t>(op.IsSmem() ? ScalarOffsetBytes(program_.target, op) : op.immediate)};
  for (const Operand& operand : op.operands) {
    const bool is_part =
        operand.role == Role::kOffset ||
        (operand.role == Role::kAddress && operand.bank != Bank::kDestination && !op.Has(Trait::kBuffer));
    if (is_part) AddPart(runner_.executor().PartOfAddress(wave, op, operand), address);
  }
  if (op.Has(Trait::kBuffer)) ApplyDescriptor(op, wave, address);
  return address;
}

Access Accesses::OfRecorded(uint32_t at, Access access, uint64_t space, uint32_t slot) {
  if (program_.op(at).IsVmem()) {
    const uint64_t place = PlaceOfSpace(space) + (access.is_scratch ? PlaceOfScratch(slot) : 0);
    access.address += place;
    access.first_line = access.address >> LineBits(timing_);
  }
  return Supposed(at, std::move(access));
}

Access Accesses::Of(uint32_t at, const SteppedWave& wave, uint64_t space, uint32_t slot) {
  const Operation& op = program_.op(at);
  if (!runner_.Watches(at) || !op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic}) ||
      op.traits.HasAny({Trait::kImage, Trait::kTensor}))
    return {};
  if (std::exchange(era_, runner_.era()) != runner_.era()) names_.clear();
  if (patterns_.size() > kMostPatterns) patterns_.clear();
  if (op.IsLds()) return Supposed(at, InLds(op, wave.lanes));
  Address address = AddressOf(op, wave.lanes);
  const bool is_scratch = op.Has(Trait::kScratch) || (op.Has(Trait::kBuffer) && !scratch_buffer_.empty() &&
                                                      op.Find(Role::kDescriptor) == scratch_buffer_);
  if (is_scratch) {
    if (!address.lanes.is_number()) return {};
    // The lanes' dwords are interleaved.
    const auto offset = static_cast<uint32_t>(address.base + address.lanes.bits);
    address = {PlaceOfScratch(slot) + uint64_t{offset} * values_.wave_size(),
               values_.lane_numbers() * uint32_t{op.access_bytes}};
  }
  if (op.IsVmem()) address.base += PlaceOfSpace(space);
  uint64_t active = op.IsSmem() ? 1 : ActiveLanes(wave.lanes);
  const int line_bits = LineBits(timing_);
  const Word lanes = values_.Flat(address.lanes);
  if (!lanes.is_number() && values_.IsUniform(lanes)) return {};
  if (address.limit != UINT32_MAX) active &= LanesBelow(lanes, address.limit);
  const auto within_line = static_cast<uint32_t>((address.base + FirstLane(lanes)) & ((1U << line_bits) - 1));
  const auto [found, is_new] =
      patterns_.try_emplace(Key{ShapeOf(lanes), active, uint64_t{op.access_bytes} << 32 | within_line});
  if (is_new) {
    LaneAddresses addresses = {.active = active, .bytes = std::max<int>(op.access_bytes, 1)};
    if (Gather(lanes, UINT32_MAX, addresses))
      found->second =
          std::make_shared<AccessPattern>(Coalesce(addresses, static_cast<uint32_t>(address.base), timing_));
  }
  if (found->second == nullptr) return {};
  const uint64_t first = address.base + (FirstLane(lanes) + found->second->first);
  const Wide base = {static_cast<uint32_t>(address.base), static_cast<uint32_t>(address.base >> 32)};
  return Supposed(at, {.pattern = found->second,
                       .first_line = first >> line_bits,
                       .is_placed = !address.origins.HasAny({Origin::kStride, Origin::kOther}),
                       .is_indexed = address.origins.Has(Origin::kIndex),
                       .is_scratch = is_scratch,
                       .is_of_dispatch = op.IsSmem() && runner_.dispatch().PlaceOf(values_, base).has_value(),
                       .address = first});
}

}  // namespace wavecnt::inline sim
