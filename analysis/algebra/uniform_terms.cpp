// Arithmetic on uniform values that are not known. It puts each in a form that shows when two are the same:
//
//   (n - 1) - 1             n + -2, so that a loop's tests all speak of n
//   (n < 4 ? -1 : 0) != 0   n < 4
//   (m & e) | (~m & e)      e, as EXEC is after an `if` and its `else`. Logic is kept as a decision diagram
#include <algorithm>

#include "analysis/algebra/uniform_values.h"

namespace wavecnt::inline analysis {
namespace {

using enum Primitive;

// Past this, logic is no longer multiplied out.
constexpr uint8_t kDeepestLogic = 6;

bool IsComparison(Primitive primitive) {
  return primitive == kEqual || primitive == kLess || primitive == kLessSigned || primitive == kFloatLess ||
         primitive == kFloatEqual;
}

// A word as `test ? set : clear`, or as that for each bit.
struct Split {
  Word test;
  Word set;
  Word clear;
  bool by_bit = false;

  // Choices go on top, where a branch can see them.
  std::pair<bool, uint32_t> Rank() const { return {!by_bit, test.bits}; }
};

Split SplitOf(const UniformValues& values, Word word) {
  const Node& node = values[word];
  if (node.kind == Node::Kind::kTerm && IsComparison(node.primitive)) return {word, 1, 0};
  if (node.depth == 0 || node.depth > kDeepestLogic) return {word, UINT32_MAX, 0, true};
  const Node::Choice choice = node.choice();
  return {choice.test, choice.set, choice.clear, node.primitive == kBlend};
}

bool IsChoiceOfNumbers(const Split& split) { return !split.by_bit && split.set.is_number() && split.clear.is_number(); }

}  // namespace

Word UniformValues::Term(Primitive primitive, Word a, Word b, Word c) {
  const KnownBits bits = Propagate(primitive, BitsOf(a), BitsOf(b), BitsOf(c));
  if (bits.is_exact()) return bits.value;
  const auto depth_of = [&](Word word) { return word.is_number() ? 0 : (*this)[word].depth; };
  const int depth = primitive == kBlend || primitive == kSelect
                        ? std::min(std::max(depth_of(b), depth_of(c)) + 1, kDeepestLogic + 1)
                        : 0;
  const auto [found, is_new] = made_.try_emplace(Key(Node::Kind::kTerm, static_cast<uint8_t>(primitive), {a, b, c}));
  if (is_new) {
    found->second = Add({.kind = Node::Kind::kTerm,
                         .primitive = primitive,
                         .depth = static_cast<uint8_t>(depth),
                         .agreement = std::max({AgreementOn(a), AgreementOn(b), AgreementOn(c)}),
                         .bits = bits,
                         .parts = {a, b, c}});
  }
  return found->second;
}

// Where every operand is one number or another by the same test, so is the result.
std::optional<Word> UniformValues::OnChoices(Primitive primitive, const std::array<Word, 3>& operands) const {
  std::optional<Word> test;
  std::array<uint32_t, 3> set = {};
  std::array<uint32_t, 3> clear = {};
  for (size_t index = 0; index < operands.size(); ++index) {
    const Word operand = operands[index];
    const Split split = operand.is_number() ? Split{0, operand, operand} : SplitOf(*this, operand);
    if (!operand.is_number() && (!IsChoiceOfNumbers(split) || test.value_or(split.test) != split.test))
      return std::nullopt;
    if (!operand.is_number()) test = split.test;
    set[index] = split.set.bits;
    clear[index] = split.clear.bits;
  }
  return Select(test.value_or(0), Compute(primitive, set[0], set[1], set[2]),
                Compute(primitive, clear[0], clear[1], clear[2]));
}

// By Shannon's expansion on one of the values that the operands test.
Word UniformValues::Blend(const std::array<Word, 3>& operands) {
  if (operands[0] == UINT32_MAX || operands[1] == operands[2]) return operands[1];
  if (operands[0] == 0) return operands[2];
  if (operands[1] == UINT32_MAX && operands[2] == 0) return operands[0];
  Split top;
  for (const Word operand : operands) {
    if (!operand.is_number() && (top.test.is_number() || SplitOf(*this, operand).Rank() > top.Rank()))
      top = SplitOf(*this, operand);
  }
  std::array<Word, 3> set = operands;
  std::array<Word, 3> clear = operands;
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index].is_number()) continue;
    if (const Split split = SplitOf(*this, operands[index]); split.Rank() == top.Rank()) {
      set[index] = split.set;
      clear[index] = split.clear;
    }
  }
  const Word when_set = wavecnt::Apply(kBlend, set[0], set[1], set[2]);
  const Word when_clear = wavecnt::Apply(kBlend, clear[0], clear[1], clear[2]);
  if (!top.by_bit) return Select(top.test, when_set, when_clear);
  if (when_set == when_clear) return when_set;
  return when_set == UINT32_MAX && when_clear == 0 ? top.test : Term(kBlend, top.test, when_set, when_clear);
}

Word UniformValues::OnTerms(Primitive primitive, Word a, Word b, Word c) {
  if (primitive == kSelect) {
    const KnownBits bits = BitsOf(a);
    const Split split = SplitOf(*this, a);
    if (bits.least() != 0) return b;
    if (split.test != a && IsChoiceOfNumbers(split))
      return Select(split.test, Select(split.set, b, c), Select(split.clear, b, c));
    return !split.by_bit && split.test == a && b == 1 && c == 0 ? a : Term(kSelect, a, b, c);
  }
  if (const std::optional<Word> choice = OnChoices(primitive, {a, b, c})) return *choice;
  switch (primitive) {
    case kAnd:
      if ((BitsOf(a).most() & ~BitsOf(b).least()) == 0) return a;
      if ((BitsOf(b).most() & ~BitsOf(a).least()) == 0) return b;
      return wavecnt::Apply(kBlend, a, b, 0);
    case kOr:
      return wavecnt::Apply(kBlend, a, UINT32_MAX, b);
    case kXor:
      return wavecnt::Apply(kBlend, a, wavecnt::Apply(kBlend, b, 0, UINT32_MAX), b);
    case kBlend:
      return Blend({a, b, c});
    case kSubtract:
      if (IsTerm(a, kAdd)) {
        const Node& sum = (*this)[a];
        if (sum.left() == b) return sum.right();
        if (sum.right() == b) return sum.left();
      }
      return b.is_number() ? a + (0 - b) : a == b ? 0 : Term(primitive, a, b, c);
    case kAdd:
      if (a.is_number()) return b + a;
      if (IsSumWithNumber(a) && b.is_number()) return (*this)[a].left() + ((*this)[a].right() + b);
      return Term(primitive, a, b, c);
    case kEqual:
      if (a == b) return 1;
      if (a.is_number() || (!b.is_number() && b.bits < a.bits)) return Equal(b, a);
      return b == 0 ? IsZero(a) : Term(primitive, a, b, c);
    case kLess:
    case kLessSigned:
      return a == b ? 0 : Term(primitive, a, b, c);
    default:
      return Term(primitive, a, b, c);
  }
}

}  // namespace wavecnt::inline analysis
