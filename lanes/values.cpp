#include "lanes/values.h"

#include <algorithm>

#include "support/enum_set.h"
#include "support/random.h"

namespace wavecnt::inline lanes {
namespace {

using Kind = Node::Kind;

constexpr EnumSet<Primitive> kSpreadUnknown =
    EnumSet<Primitive>{Primitive::kAdd, Primitive::kSubtract, Primitive::kXor} |
    EnumSet<Primitive>::Range(Primitive::kFloatFromUnsigned, Primitive::kTruncate);

bool AreApart(Wide a, Wide b) { return (a.low & b.low) == 0 && (a.high & b.high) == 0; }
bool AreBitsWithin(Word a, Word b) { return a == b || Apply(Primitive::kBlend, b, 0, a) == 0; }

std::array<LaneNumbers, 2> RandomFactors() {
  std::array<LaneNumbers, 2> factors;
  Random random(1);
  for (LaneNumbers& row : factors)
    std::ranges::generate(row, [&] { return static_cast<uint32_t>(random.Below(uint64_t{1} << 32)); });
  return factors;
}

}  // namespace

bool IsWithin(Wide inner, Wide outer) {
  return AreBitsWithin(inner.low, outer.low) && AreBitsWithin(inner.high, outer.high);
}

WaveValues::WaveValues(int wave_size) : wave_size_(static_cast<size_t>(wave_size)) {
  constexpr size_t kUsualNodes = 1024;
  nodes_.reserve(kUsualNodes);
  made_.reserve(2 * kUsualNodes);
  Lanes lanes = {};
  unknown_ = Vector(lanes);
  for (uint32_t lane = 0; lane < wave_size_; ++lane) lanes[lane] = KnownBits::Of(lane);
  lane_numbers_ = Vector(lanes);
}

Word WaveValues::Apply(Primitive primitive, Word a, Word b, Word c) {
  if (const std::optional<Word> same = Trivial(primitive, a, b, c)) return *same;
  if (kSpreadUnknown.Has(primitive) && (a == unknown_ || b == unknown_)) return unknown_;
  const Key key(Kind::kTerm, static_cast<uint8_t>(primitive), {a, b, c});
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  const Word result =
      IsUniform(a) && IsUniform(b) && IsUniform(c) ? OnTerms(primitive, a, b, c) : OnLanes(primitive, a, b, c);
  made_.emplace(key, result);
  return result;
}

Word WaveValues::WithOffset(Word uniform, Word vector) {
  const auto [found, is_new] = made_.try_emplace(Key(Kind::kOffset, 0, {uniform, vector}));
  if (is_new) found->second = Add({.kind = Kind::kOffset, .parts = {uniform, vector}});
  return found->second;
}

std::optional<Word> WaveValues::OnOffsets(Primitive primitive, Word a, Word b) {
  using enum Primitive;
  const auto has_offset = [&](Word word) { return !word.is_number() && (IsUniform(word) || Is(word, Kind::kOffset)); };
  if ((!has_offset(a) && !has_offset(b)) || a == unknown_ || b == unknown_) return std::nullopt;
  if (primitive == kOr) return (Flat(a) & Flat(b)) == 0 ? std::optional(a + b) : std::nullopt;
  // Where no bit is in both parts, there is no carry between them.
  const auto is_sum_of_fields = [&](Word word) {
    return Is(word, Kind::kOffset) && ((*this)[word].offset().vector & (*this)[word].offset().uniform) == 0;
  };
  // Whether one operand is a number that can be applied to the offset and to the vector, each by itself.
  const bool distributes = [&] {
    switch (primitive) {
      case kMultiply:
        return b.is_number() || a.is_number();
      case kShiftLeft:
        return b.is_number();
      case kAnd:
        return (b.is_number() && is_sum_of_fields(a)) || (a.is_number() && is_sum_of_fields(b));
      case kShiftRight:
        return b.is_number() && is_sum_of_fields(a);
      default:
        return false;
    }
  }();
  if (!distributes && primitive != kAdd && primitive != kSubtract) return std::nullopt;
  const auto split = [&](Word word) -> Node::Offset {
    if (word.is_number()) return {distributes ? word : 0, word};
    if (Is(word, Kind::kOffset)) return (*this)[word].offset();
    return IsUniform(word) ? Node::Offset{word, 0} : Node::Offset{0, word};
  };
  const Word offset = wavecnt::Apply(primitive, split(a).uniform, split(b).uniform);
  const Word vector = wavecnt::Apply(primitive, split(a).vector, split(b).vector);
  return offset.is_number() || vector.is_number() || vector == unknown_ ? offset + vector : WithOffset(offset, vector);
}

// Only one test is kept apart, so that the vectors do not multiply.
std::optional<Word> WaveValues::OnVectorChoices(Primitive primitive, const std::array<Word, 3>& operands) {
  const auto is_plain = [&](Word word) { return word.is_number() || Is(word, Kind::kVector); };
  if (primitive == Primitive::kSelect && IsUniform(operands[0]) && is_plain(operands[1]) && is_plain(operands[2]))
    return Add({.kind = Kind::kChoice, .parts = {operands[0], operands[1], operands[2]}});
  std::optional<Word> test;
  std::array<Word, 3> set = operands;
  std::array<Word, 3> clear = operands;
  for (size_t index = 0; index < operands.size(); ++index) {
    if (is_plain(operands[index])) continue;
    const Node::Choice choice = (*this)[operands[index]].choice();
    const bool is_choice = Is(operands[index], Kind::kChoice) || IsTerm(operands[index], Primitive::kSelect);
    if (!is_choice || !is_plain(choice.set) || !is_plain(choice.clear) || test.value_or(choice.test) != choice.test)
      return std::nullopt;
    test = choice.test;
    set[index] = choice.set;
    clear[index] = choice.clear;
  }
  if (!test) return std::nullopt;
  const Word when_set = Flat(wavecnt::Apply(primitive, set[0], set[1], set[2]));
  return Select(*test, when_set, Flat(wavecnt::Apply(primitive, clear[0], clear[1], clear[2])));
}

// This is how an address moves on in a loop. The shape stays as it is.
Word WaveValues::Stepped(Word exact_vector, uint32_t step) {
  StoredVector& stored = vectors_.Add(vectors_[(*this)[exact_vector].lanes]);
  for (KnownBits& lane : stored.lanes) lane.value += step & lane.known;
  return InternLatestVector(UINT32_MAX);
}

Word WaveValues::OnExactLanes(Primitive primitive, const std::array<Word, 3>& operands) {
  if (primitive == Primitive::kAdd && operands[1].is_number()) return Stepped(operands[0], operands[1].bits);
  if (primitive == Primitive::kAdd && operands[0].is_number()) return Stepped(operands[1], operands[0].bits);
  std::array<LaneNumbers, 3> numbers;
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index].is_number()) {
      numbers[index].fill(operands[index].bits);
    } else {
      std::ranges::transform(LanesOfVector(operands[index]), numbers[index].begin(), &KnownBits::value);
    }
  }
  const LaneNumbers results = ComputeEach(primitive, numbers);
  Lanes lanes = {};
  std::transform(results.data(), results.data() + wave_size_, lanes.begin(), KnownBits::Of);
  return Vector(lanes);
}

Word WaveValues::OnLanes(Primitive primitive, Word a, Word b, Word c) {
  const auto is_exact = [&](Word word) { return word.is_number() || IsExactVector(word); };
  if (is_exact(a) && is_exact(b) && is_exact(c)) return OnExactLanes(primitive, {a, b, c});
  if (guessed_stride_ != 0 && primitive == Primitive::kMultiply) {
    if (IsUniform(a) && !a.is_number()) return b * guessed_stride_;
    if (IsUniform(b) && !b.is_number()) return a * guessed_stride_;
  }
  if (const std::optional<Word> choice = OnVectorChoices(primitive, {a, b, c})) return *choice;
  if (const std::optional<Word> offset = OnOffsets(primitive, a, b)) return *offset;
  // A uniform operand is read with a stride of 0.
  std::array<KnownBits, 3> uniform;
  std::array<const KnownBits*, 3> first = {};
  std::array<size_t, 3> stride = {};
  size_t index = 0;
  for (const Word operand : {a, b, c}) {
    const Word flat = Flat(operand);
    if (IsUniform(flat)) uniform[index] = BitsOf(flat);
    first[index] = IsUniform(flat) ? &uniform[index] : LanesOfVector(flat).data();
    stride[index++] = IsUniform(flat) ? 0 : 1;
  }
  Lanes lanes = {};
  for (size_t lane = 0; lane < wave_size_; ++lane)
    lanes[lane] =
        Propagate(primitive, first[0][lane * stride[0]], first[1][lane * stride[1]], first[2][lane * stride[2]]);
  const Word result = Vector(lanes);
  const Word other = b.is_number() ? c : b;
  const bool selects_number = primitive == Primitive::kSelect && (b.is_number() || c.is_number());
  const bool masks_vector = selects_number && Is(other, Kind::kVector) && other != unknown_;
  // If every lane of the result is known, there is nothing to gain from keeping the two apart.
  const bool is_masked = masks_vector && !std::all_of(lanes.data(), lanes.data() + wave_size_,
                                                      [](KnownBits lane) { return lane.is_exact(); });
  return is_masked ? Add({.kind = Kind::kMasked, .parts = {b.is_number() ? b : c, other, result}}) : result;
}

Word WaveValues::Vector(const Lanes& lanes) {
  static const std::array<LaneNumbers, 2> kFactors = RandomFactors();
  uint32_t known = UINT32_MAX;
  uint32_t differs = 0;
  uint64_t shape = 0;
  for (size_t lane = 0; lane < wave_size_; ++lane) {
    const uint32_t step = lanes[lane].value - lanes[0].value;
    known &= lanes[lane].known;
    differs |= step;
    shape += uint64_t{step + kFactors[0][lane]} * (lanes[lane].known + kFactors[1][lane]);
  }
  if (known == UINT32_MAX && differs == 0) return lanes[0].value;
  StoredVector& stored = vectors_.Add(StoredVector{lanes, shape});
  std::fill(stored.lanes.data() + wave_size_, stored.lanes.data() + kMostLanes, KnownBits());
  return InternLatestVector(known);
}

// `known` has the bits that every lane knows.
Word WaveValues::InternLatestVector(uint32_t known) {
  const auto [found, is_new] = by_lanes_.try_emplace(&vectors_[vectors_.size() - 1]);
  if (is_new) {
    found->second =
        Add({.kind = Kind::kVector, .bits = {known, 0}, .lanes = static_cast<uint32_t>(vectors_.size() - 1)});
  } else {
    vectors_.Truncate(vectors_.size() - 1);
  }
  return found->second;
}

Lanes WaveValues::LanesOf(Word word) const {
  if (IsUniform(word)) {
    Lanes lanes;
    lanes.fill(BitsOf(word));
    return lanes;
  }
  const Node& node = (*this)[word];
  if (node.kind == Kind::kVector) return LanesOfVector(word);
  if (node.kind == Kind::kOffset) {
    Lanes sums = LanesOf(node.offset().vector);
    for (size_t lane = 0; lane < wave_size_; ++lane)
      sums[lane] = Propagate(Primitive::kAdd, sums[lane], BitsOf(node.offset().uniform), {});
    return sums;
  }
  if (node.kind == Kind::kChoice) {
    Lanes lanes = LanesOf(node.choice().clear);
    std::ranges::transform(lanes, LanesOf(node.choice().set), lanes.begin(), Either);
    return lanes;
  }
  if (node.kind != Kind::kGuarded) return LanesOf(node.flat());
  const Node::Guarded guarded = node.guarded();
  Lanes lanes = LanesOf(guarded.inside);
  const Lanes outside = LanesOf(guarded.outside);
  for (size_t lane = 0; lane < wave_size_; ++lane) {
    const KnownBits mask = BitsOf(lane < 32 ? guarded.mask.low : guarded.mask.high);
    const uint32_t bit = 1U << lane % 32;
    if ((mask.value & bit) == 0)
      lanes[lane] = (mask.known & bit) != 0 ? outside[lane] : Either(lanes[lane], outside[lane]);
  }
  return lanes;
}

Word WaveValues::FlatOf(Word word) {
  const Key key(Kind::kVector, 0, {word});
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  const auto [mask, inside, outside] = (*this)[word].guarded();
  // A mask of all lanes or none leaves uniform values uniform.
  const Word is_inside = IsGuarded(word) && IsUniform(inside) ? LaneBits(mask, all_lanes()) : unknown_;
  const Word flat = IsUniform(is_inside) ? Select(is_inside, inside, Flat(outside)) : Vector(LanesOf(word));
  made_.emplace(key, flat);
  return flat;
}

uint64_t WaveValues::Outline(Word word) const {
  if (IsUniform(word)) return uint64_t{BitsOf(word).known} << 32 | BitsOf(word).value;
  if (word == unknown_) return 0;
  if (Is(word, Kind::kVector)) return Mix(word.bits);
  // Only the two parts that are values count, and not a guard's mask or a choice's test.
  const size_t first = IsGuarded(word) ? 2 : Is(word, Kind::kChoice) ? 1 : 0;
  return Mix(Outline((*this)[word].parts[first]) + Index((*this)[word].kind)) + Outline((*this)[word].parts[first + 1]);
}

Word WaveValues::Guarded(Wide mask, Word inside, Word outside) {
  constexpr uint8_t kDeepestGuard = 4;
  outside = WithoutWritesUnder(mask, outside);
  if (inside == outside || (mask.low == all_lanes().low && mask.high == all_lanes().high)) return inside;
  if (mask.low == 0 && mask.high == 0) return outside;
  if (IsGuarded(outside) && (*this)[outside].depth == kDeepestGuard) outside = FlatOf(outside);
  const std::array parts = {mask.low, mask.high, inside, outside};
  const auto [found, is_new] = made_.try_emplace(Key(Kind::kGuarded, 0, parts));
  const auto depth = static_cast<uint8_t>(IsGuarded(outside) ? (*this)[outside].depth + 1 : 1);
  if (is_new) found->second = Add({.kind = Kind::kGuarded, .depth = depth, .parts = parts});
  return found->second;
}

Word WaveValues::WithoutWritesUnder(Wide mask, Word word) const {
  while (IsGuarded(word) && IsWithin((*this)[word].guarded().mask, mask)) word = (*this)[word].guarded().outside;
  return word;
}

Word WaveValues::Under(Wide exec, Word word) {
  while (IsGuarded(word)) {
    const auto [mask, inside, outside] = (*this)[word].guarded();
    if (IsWithin(exec, mask)) {
      word = inside;
    } else {
      word = AreApart(exec, mask) ? outside : FlatOf(word);
    }
  }
  return word;
}

Word WaveValues::LaneBits(Wide mask, Wide exec) {
  if (AreApart(exec, mask)) return 0;
  if (IsWithin(exec, mask)) return 1;
  // A uniform condition is often kept as a mask of all lanes or none.
  constexpr uint8_t kMostChoices = 4;
  if (IsTerm(mask.low, Primitive::kSelect) && (*this)[mask.low].depth <= kMostChoices) {
    const Node::Choice low = (*this)[mask.low].choice();
    const bool is_alike = IsTerm(mask.high, Primitive::kSelect) && (*this)[mask.high].choice().test == low.test;
    const Node::Choice high = is_alike ? (*this)[mask.high].choice() : Node::Choice{0, mask.high, mask.high};
    return Select(low.test, LaneBits({low.set, high.set}, exec), LaneBits({low.clear, high.clear}, exec));
  }
  const Word lane = lane_numbers_;
  return (wave_size_ == 32 ? mask.low : Select(lane & 32, mask.high, mask.low)) >> lane & 1;
}

std::array<KnownBits, 2> WaveValues::Gathered(Word flag) {
  if (const auto found = gathered_.find(flag.bits); found != gathered_.end()) return found->second;
  std::array<KnownBits, 2> halves = {KnownBits(), wave_size_ == 32 ? KnownBits::Of(0) : KnownBits()};
  const Lanes lanes = LanesOf(flag);
  for (size_t lane = 0; lane < wave_size_; ++lane) {
    halves[lane / 32].known |= (lanes[lane].known & 1) << lane % 32;
    halves[lane / 32].value |= (lanes[lane].value & 1) << lane % 32;
  }
  return gathered_[flag.bits] = halves;
}

}  // namespace wavecnt::inline lanes
