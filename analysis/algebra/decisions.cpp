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
  const auto [a, b, third, fourth] = values[test].parts;
  const uint32_t least = values.IsTerm(test, kLessSigned) ? kSignBit : 0;
  if (values.IsTerm(test, kEqual) && b.is_number()) {
    span = {a, b.bits, b.bits};
  } else if (values.IsTerm(test, kLess) || values.IsTerm(test, kLessSigned)) {
    if (b.is_number()) span = {a, least, b.bits - 1};
    if (a.is_number()) span = {b, a.bits + 1, least - 1};
  }
  const std::array<Word, 4>& sum = values[span.subject].parts;
  if (!values.IsTerm(span.subject, kAdd) || !sum[1].is_number()) return span;
  return {sum[0], span.first - sum[1].bits, span.last - sum[1].bits};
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
    const std::array<Word, 4>& parts = values[decision.test].parts;
    if (!parts[1].is_number() || !parts[2].is_number() || (parts[1] == 0) == (parts[2] == 0)) break;
    decision = {parts[0], decision.holds == (parts[2] == 0)};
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
  const std::array<Word, 4>& parts = values[asked.test].parts;
  const std::optional<bool> chosen = Decide(values, parts[0], depth - 1);
  const std::optional<bool> first = Decide(values, parts[chosen.value_or(true) ? 1 : 2], depth - 1);
  if (!first || (!chosen && first != Decide(values, parts[2], depth - 1))) return std::nullopt;
  return *first == asked.holds;
}

void Decisions::Add(const UniformValues& values, Decision decision, int depth) {
  decision = Plain(values, decision);
  if (decision.test.is_number() || std::ranges::count(decisions_, decision) > 0) return;
  decisions_.push_back(decision);
  if (depth == 0 || !values.IsTerm(decision.test, kSelect)) return;
  // `a && b` holds, or `a || b` fails.
  const std::array<Word, 4>& parts = values[decision.test].parts;
  for (const bool chosen : {true, false}) {
    if (Decide(values, parts[chosen ? 2 : 1]) != !decision.holds) continue;
    Add(values, {parts[0], chosen}, depth - 1);
    Add(values, {parts[chosen ? 1 : 2], decision.holds}, depth - 1);
  }
}

}  // namespace wavecnt::inline analysis
