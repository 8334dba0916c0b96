#include "analysis/algebra/uniform_values.h"

#include <algorithm>

namespace wavecnt::inline analysis {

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

Word UniformValues::Apply(Primitive primitive, Word a, Word b, Word c) {
  if (const std::optional<Word> same = Trivial(primitive, a, b, c)) return *same;
  const Key key(Node::Kind::kTerm, static_cast<uint8_t>(primitive), {a, b, c});
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  const Word result = OnTerms(primitive, a, b, c);
  made_.emplace(key, result);
  return result;
}

}  // namespace wavecnt::inline analysis
