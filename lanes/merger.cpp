#include "lanes/merger.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline lanes {
namespace {

constexpr int kDeepestLikeness = 3;

// A test, or a choice between two numbers, that both make of some value.
bool AreLikeTests(const WaveValues& values, Word a, Word b) {
  using enum Primitive;
  return std::ranges::any_of(std::array{kEqual, kLess, kLessSigned, kSelect}, [&](Primitive primitive) {
    if (!values.IsTerm(a, primitive) || !values.IsTerm(b, primitive)) return false;
    for (size_t index = 0; index < 3; ++index) {
      const Word part = values[a].parts[index];
      const Word other = values[b].parts[index];
      if (part != other && (part.is_number() || other.is_number() || (primitive == kSelect && index > 0))) return false;
    }
    return true;
  });
}

}  // namespace

bool Merger::Merge(Word& kept, Word other, bool is_coarse) {
  is_coarse_ = is_coarse;
  const Word merged = Merged(kept, other, kDeepestLikeness);
  return std::exchange(kept, merged) != merged;
}

Word Merger::Merged(Word kept, Word other, int depth) {
  if (kept == other && (variables_.empty() || kept.is_number() || values_[kept].kind == Node::Kind::kVector))
    return kept;
  if (const auto found = pairs_.find({Id(kept), Id(other)}); found != pairs_.end()) return found->second;
  Word merged;
  if (values_.IsUniform(kept) && values_.IsUniform(other)) {
    merged = MergedUniform(kept, other, depth);
    if (!kept.is_number()) meanings_.try_emplace(Id(kept), Meaning{other, merged});
  } else if (values_.IsGuarded(kept) && values_.IsGuarded(other)) {
    const Node::Guarded ours = values_[kept].guarded();
    const Node::Guarded theirs = values_[other].guarded();
    const Word low = Merged(ours.mask.low, theirs.mask.low, depth);
    const Word high = Merged(ours.mask.high, theirs.mask.high, depth);
    const Word inside = Merged(ours.inside, theirs.inside, depth);
    const Word outside = Merged(ours.outside, theirs.outside, depth);
    merged = values_.Guarded({low, high}, inside, outside);
  } else if (values_.Is(kept, Node::Kind::kOffset) && values_.Is(other, Node::Kind::kOffset) &&
             values_[kept].offset().vector == values_[other].offset().vector) {
    const Node::Offset ours = values_[kept].offset();
    merged = Merged(ours.uniform, values_[other].offset().uniform, depth) + ours.vector;
  } else if ((kept == other && !HasVariable(kept)) || kept == values_.unknown()) {
    merged = kept;
  } else {
    Lanes lanes = values_.LanesOf(values_.Flat(kept));
    std::ranges::transform(lanes, values_.LanesOf(values_.Flat(other)), lanes.begin(), Either);
    merged = values_.Vector(lanes);
    if (is_coarse_ && merged != kept) merged = values_.unknown();
  }
  return pairs_[{Id(kept), Id(other)}] = merged;
}

Word Merger::MergedUniform(Word kept, Word other, int depth) {
  const bool is_variable = !kept.is_number() && variables_.contains(kept.bits);
  const Agreement agreement = std::max({values_.AgreementOn(kept), values_.AgreementOn(other), choice_});
  if (is_variable && !meanings_.contains(Id(kept)) && values_.BitsOf(kept).Covers(values_.BitsOf(other)) &&
      agreement == values_.AgreementOn(kept))
    return kept;
  if (depth > 0 && AreLikeTests(values_, kept, other)) {
    std::array<Word, 4> parts = values_[kept].parts;
    for (size_t index = 0; index < 3; ++index)
      parts[index] = Merged(parts[index], values_[other].parts[index], depth - 1);
    return Apply(values_[kept].primitive, parts[0], parts[1], parts[2]);
  }
  // The mask of an `else` is the complement of its `if`'s.
  if (!kept.is_number() && !pairs_.empty()) {
    if (const auto found = pairs_.find({Id(~kept), Id(~other)}); found != pairs_.end()) return ~found->second;
  }
  if (kept == other && !HasVariable(kept)) return kept;
  const KnownBits bits = Either(values_.BitsOf(kept), values_.BitsOf(other));
  const Word variable = values_.NewInput(
      Source::kMerged, is_coarse_ && bits != values_.BitsOf(kept) && bits.most() > 1 ? KnownBits() : bits, agreement);
  variables_.insert(variable.bits);
  return variable;
}

// This merge may give a variable another meaning, so a word that is made of one need not mean the same on both paths.
bool Merger::HasVariable(Word word) {
  if (word.is_number() || variables_.empty()) return false;
  if (variables_.contains(word.bits)) return true;
  // A node's parts are older than it is.
  if (word.bits < first_variable_ || values_[word].kind == Node::Kind::kInput) return false;
  if (const auto found = has_variable_.find(word.bits); found != has_variable_.end()) return found->second;
  const bool has = std::ranges::any_of(values_[word].parts, [&](Word part) { return HasVariable(part); });
  return has_variable_[word.bits] = has;
}

std::optional<Merger::Meaning> Merger::Restated(Word word, int depth) {
  if (const auto found = meanings_.find(Id(word)); found != meanings_.end()) return found->second;
  if (word.is_number() || values_[word].kind != Node::Kind::kTerm) return Meaning{word, word};
  if (depth == 0) return HasVariable(word) ? std::nullopt : std::optional(Meaning{word, word});
  const Node node = values_[word];
  const std::array parts = {Restated(node.parts[0], depth - 1), Restated(node.parts[1], depth - 1),
                            Restated(node.parts[2], depth - 1)};
  if (!parts[0] || !parts[1] || !parts[2]) return std::nullopt;
  return Meaning{Apply(node.primitive, parts[0]->other, parts[1]->other, parts[2]->other),
                 Apply(node.primitive, parts[0]->merged, parts[1]->merged, parts[2]->merged)};
}

bool Merger::Merge(Decisions& kept, const Decisions& other) {
  Decisions common;
  for (const Decision& decision : kept.all()) {
    const std::optional<Meaning> meaning = Restated(decision.test, kDeepestLikeness);
    if (meaning && other.Decide(values_, meaning->other) == decision.holds)
      common.Add(values_, {meaning->merged, decision.holds});
  }
  return std::exchange(kept, common).all() != common.all();
}

}  // namespace wavecnt::inline lanes
