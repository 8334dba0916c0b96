#include "analysis/algebra/decisions.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <span>

namespace wavecnt::inline analysis {
namespace {

using enum Primitive;

// Where the test holds. A comparison that always holds, or never, is a number and does not come here.
Span SpanOf(const UniformValues& values, Word test) {
  Span span = {test, 1, UINT32_MAX};
  const Word a = values[test].left();
  const Word b = values[test].right();
  const uint32_t least = values.IsTerm(test, kLessSigned) ? kSignBit : 0;
  if (values.IsTerm(test, kEqual) && b.is_number()) {
    span = {a, b.bits, b.bits};
  } else if (values.IsTerm(test, kLess) || values.IsTerm(test, kLessSigned)) {
    if (b.is_number()) span = {a, least, b.bits - 1};
    if (a.is_number()) span = {b, a.bits + 1, least - 1};
  }
  if (!values.IsSumWithNumber(span.subject)) return span;
  const Node& sum = values[span.subject];
  return {sum.left(), span.first - sum.right().bits, span.last - sum.right().bits};
}

// Spans on a circle that have a point in common have the start of one of them in common.
bool Meet(const Span& wanted, std::span<const Span> others) {
  const auto is_common = [&](uint32_t point) {
    return wanted.Contains(point) &&
           std::ranges::all_of(others, [&](const Span& span) { return span.Contains(point); });
  };
  return is_common(wanted.first) || std::ranges::any_of(others, is_common, &Span::first);
}

// Without the steps that only turn a truth into two numbers.
Decision Plain(const UniformValues& values, Decision decision) {
  while (values.IsTerm(decision.test, kSelect)) {
    const auto [test, set, clear] = values[decision.test].choice();
    if (!set.is_number() || !clear.is_number() || (set == 0) == (clear == 0)) break;
    decision = {test, decision.holds == (clear == 0)};
  }
  return decision;
}

}  // namespace

Span SpanWhere(const UniformValues& values, Decision decision) {
  decision = Plain(values, decision);
  const Span span = SpanOf(values, decision.test);
  return decision.holds ? span : span.Opposite();
}

std::optional<bool> Decisions::Decide(const UniformValues& values, Word test, int depth) const {
  if (test.is_number() || values.BitsOf(test).least() != 0) return values.BitsOf(test).least() != 0;
  const Decision asked = Plain(values, {test});
  const Span wanted = SpanOf(values, asked.test);
  const KnownBits bits = values.BitsOf(wanted.subject);
  absl::InlinedVector<Span, 8> known = {{wanted.subject, bits.least(), bits.most()}};
  for (const Decision& decision : decisions_) {
    const Span span = SpanOf(values, decision.test);
    if (span.subject == wanted.subject) known.push_back(decision.holds ? span : span.Opposite());
  }
  if (!Meet(wanted, known)) return !asked.holds;
  if (!Meet(wanted.Opposite(), known)) return asked.holds;
  if (depth == 0 || !values.IsTerm(asked.test, kSelect)) return std::nullopt;
  // Where it is not known which arm is chosen, both must give the same answer.
  const Node::Choice choice = values[asked.test].choice();
  const std::optional<bool> chosen = Decide(values, choice.test, depth - 1);
  const std::optional<bool> first = Decide(values, choice.Arm(chosen.value_or(true)), depth - 1);
  if (!first || (!chosen && first != Decide(values, choice.clear, depth - 1))) return std::nullopt;
  return *first == asked.holds;
}

void Decisions::Add(const UniformValues& values, Decision decision, int depth) {
  decision = Plain(values, decision);
  if (decision.test.is_number() || std::ranges::count(decisions_, decision) > 0) return;
  decisions_.push_back(decision);
  if (depth == 0 || !values.IsTerm(decision.test, kSelect)) return;
  // If one arm contradicts the decision, the other was chosen: so it is when `a && b` holds, or `a || b` fails.
  const Node::Choice choice = values[decision.test].choice();
  for (const bool chosen : {true, false}) {
    if (Decide(values, choice.Arm(!chosen)) != !decision.holds) continue;
    Add(values, {choice.test, chosen}, depth - 1);
    Add(values, {choice.Arm(chosen), decision.holds}, depth - 1);
  }
}

}  // namespace wavecnt::inline analysis
