#include "analysis/algebra/uniform_values.h"

#include <algorithm>

namespace wavecnt::inline analysis {

UniformValues::Key::Key(Node::Kind kind, uint8_t what, const std::array<Word, 4>& parts)
    : first(uint64_t{parts[0].bits} << 32 | parts[1].bits),
      second(uint64_t{parts[2].bits} << 32 | parts[3].bits),
      tag(static_cast<uint32_t>(kind) << 8 | what) {
  for (const Word part : parts) tag = tag << 1 | (part.is_number() ? 0 : 1);
}

Word UniformValues::Add(const Node& node) {
  nodes_.push_back(node);
  return Word::Symbol(static_cast<uint32_t>(nodes_.size() - 1));
}

Word UniformValues::Input(Source source, const std::array<Word, 4>& name) {
  const auto [found, is_new] = made_.try_emplace(Key(Node::Kind::kInput, static_cast<uint8_t>(source), name));
  if (!is_new) return found->second;
  Agreement agreement =
      source == Source::kLanes || source == Source::kDisputed ? Agreement::kGuessed : Agreement::kSure;
  if (source == Source::kMemory) agreement = Agreement::kLoaded;
  agreement = std::max({agreement, AgreementOn(name[0]), AgreementOn(name[1])});
  return found->second = Add({.source = source, .agreement = agreement, .parts = name});
}

Word UniformValues::NewInput(Source source, KnownBits bits, Agreement agreement) {
  return Add({.source = source, .agreement = agreement, .bits = bits});
}

std::optional<Word> UniformValues::Trivial(Primitive primitive, Word a, Word b, Word c) {
  using enum Primitive;
  const auto unless = [&](Word neutral) {
    return a == neutral ? std::optional(b) : b == neutral ? std::optional(a) : std::nullopt;
  };
  switch (primitive) {
    case kAdd:
    case kOr:
    case kXor:
      return unless(0);
    case kAnd:
      return a == 0 || b == 0 ? Word(0) : unless(UINT32_MAX);
    case kMultiply:
      return a == 0 || b == 0 ? Word(0) : unless(1);
    case kSubtract:
    case kShiftLeft:
    case kShiftRight:
    case kShiftSigned:
      return b == 0 ? std::optional(a) : std::nullopt;
    case kSelect:
      return a.is_number() ? std::optional(a == 0 ? c : b) : b == c ? std::optional(b) : std::nullopt;
    default:
      return std::nullopt;
  }
}

Word UniformValues::Apply(Primitive primitive, Word a, Word b, Word c) {
  if (const std::optional<Word> same = Trivial(primitive, a, b, c)) return *same;
  const Key key(Node::Kind::kTerm, static_cast<uint8_t>(primitive), {a, b, c});
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  const Word result = OnTerms(primitive, a, b, c);
  made_.emplace(key, result);
  return result;
}

}  // namespace wavecnt::inline analysis
