#include "verifier/races/stored_data.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline verifier {
namespace {

struct StoredByte {
  Word dword;
  KnownBits bits;  // Of that dword, in its lane.
  int shift = 0;
};

enum class ActiveLanes : uint8_t { kSure, kPossible };

template <typename Visit>
void ForEachByte(const WaveValues& values, const StoredData& data, ActiveLanes which, const Visit& visit) {
  const Lanes addresses = values.LanesOf(data.lanes.address);
  for (int first = 0; first < std::min(data.lanes.bytes, 16); first += 4) {
    const Word dword = data.dwords[static_cast<size_t>(first / 4)];
    const Lanes bits = values.LanesOf(dword);
    for (size_t lane = 0; lane < values.wave_size(); ++lane) {
      const KnownBits active = values.BitsOf(lane < 32 ? data.exec.low : data.exec.high);
      if (((which == ActiveLanes::kSure ? active.least() : active.most()) >> lane % 32 & 1) == 0) continue;
      for (int byte = first; byte < std::min(first + 4, data.lanes.bytes); ++byte)
        visit(addresses[lane].value + static_cast<uint32_t>(data.lanes.offset + byte),
              StoredByte{dword, bits[lane], 8 * (byte - first)});
    }
  }
}

Word SourceOfDirectLoad(const Executor& executor, const Wave& wave, const Operation& op) {
  const Ingredient& offset = op.recipe->calculations[0].sources[0];
  Word source = static_cast<uint32_t>(op.immediate) + (offset.kind == Ingredient::Kind::kOperand ? 0 : offset.number);
  for (const Operand& operand : op.operands) {
    if (operand.role != Role::kState && operand.bank != Bank::kDestination)
      source = source + executor.Read(wave, operand.registers.first);
  }
  return source;
}

StoredData WithSource(const WaveValues& values, Word source, StoredData data) {
  Word base = values.Is(source, Node::Kind::kOffset) ? values[source].offset().uniform
              : values.IsUniform(source)             ? source
                                                     : 0;
  if (values.IsSumWithNumber(base)) base = values[base].left();
  for (uint32_t index = 0; index < data.dwords.size(); ++index) data.dwords[index] = source - base + 4 * index;
  data.base = base;
  return data;
}

}  // namespace

StoredData DataOf(const Executor& executor, const Footprints& footprints, const Wave& wave, const Operation& op,
                  size_t part) {
  if (op.Has(Trait::kTensor)) return {};
  StoredData data = {footprints.LanesOf(wave, op, part), executor.Exec(wave)};
  data.dwords.fill(executor.values().unknown());
  if (IsDirect(op)) return WithSource(executor.values(), SourceOfDirectLoad(executor, wave, op), data);
  for (const Operand& operand : op.operands) {
    if (operand.role != Role::kData || part-- != 0) continue;
    for (int index = 0; index < std::min<int>(operand.registers.count, 4); ++index)
      data.dwords[static_cast<size_t>(index)] = executor.Read(wave, operand.registers.first + index);
    if (operand.half == Half::kHigh || op.Has(Trait::kStoresUpperHalf)) data.dwords[0] = data.dwords[0] >> 16;
  }
  const WaveValues& values = executor.values();
  const auto source_of = [&](Word dword) {
    const bool is_loaded = values.Is(dword, Node::Kind::kLoaded) ||
                           (values.Is(dword, Node::Kind::kInput) && values[dword].source == Source::kMemory);
    return is_loaded ? values[dword].address() : values.unknown();
  };
  const Word source = source_of(data.dwords[0]);
  for (uint32_t index = 1; std::cmp_less(4 * index, std::min(data.lanes.bytes, 16)); ++index) {
    if (source_of(data.dwords.at(index)) != source + 4 * index) return data;
  }
  return source == values.unknown() ? data : WithSource(values, source, data);
}

namespace {

// Each lane of `b` with the last lane of `a` that has its address.
Likeness CompareWithLast(const WaveValues& values, const StoredData& a, const StoredData& b, ActiveLanes which) {
  if (a.base.has_value() != b.base.has_value()) return Likeness::kNotKnown;
  absl::flat_hash_map<uint32_t, StoredByte> first;
  ForEachByte(values, a, which, [&](uint32_t address, const StoredByte& byte) { first[address] = byte; });
  Likeness likeness = first.empty() || b.lanes.bytes == 0 ? Likeness::kNotKnown : Likeness::kSame;
  ForEachByte(values, b, which, [&](uint32_t address, const StoredByte& byte) {
    const auto found = first.find(address);
    if (found == first.end()) return;
    const StoredByte& other = found->second;
    const uint32_t known = byte.bits.known >> byte.shift & other.bits.known >> other.shift & 255;
    const bool is_one_value = byte.dword == other.dword && byte.shift == other.shift && values.IsUniform(byte.dword);
    if (((byte.bits.value >> byte.shift ^ other.bits.value >> other.shift) & known) != 0)
      likeness = Likeness::kDifferent;
    if (known == 255) return;
    if (!is_one_value) likeness = std::max(likeness, Likeness::kNotKnown);
    if (values.AgreementOn(byte.dword) != Agreement::kSure) likeness = std::max(likeness, Likeness::kSameSource);
  });
  if (likeness == Likeness::kNotKnown || !a.base) return likeness;
  return a.base != b.base ? Likeness::kFromElsewhere : std::max(likeness, Likeness::kSameSource);
}

}  // namespace

Likeness CompareData(const WaveValues& values, const StoredData& a, const StoredData& b) {
  using enum Likeness;
  // A difference must show in lanes that are sure to store, and sameness must hold in all that may.
  const Likeness likeness = CompareWithLast(values, a, b, ActiveLanes::kSure);
  if (likeness != kSame) return likeness;
  if (CompareWithLast(values, b, a, ActiveLanes::kSure) != kSame) return kSameSource;
  const bool holds_in_all = CompareWithLast(values, a, b, ActiveLanes::kPossible) == kSame &&
                            CompareWithLast(values, b, a, ActiveLanes::kPossible) == kSame;
  return holds_in_all ? kSame : kSameInSureLanes;
}

}  // namespace wavecnt::inline verifier
