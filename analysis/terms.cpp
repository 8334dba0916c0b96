#include "analysis/terms.h"

#include <algorithm>

#include "analysis/scalar_values.h"

namespace wavecnt {
namespace {

using enum ScalarFunction;

// The same comparison with its operands exchanged.
ScalarFunction Mirrored(ScalarFunction function) {
  if (function == kLess || function == kGreater) return function == kLess ? kGreater : kLess;
  if (function == kLessEqual || function == kGreaterEqual) return function == kLessEqual ? kGreaterEqual : kLessEqual;
  return function;
}

bool IsOffset(const Computation& made) {
  return made.part == 0 && !made.wide && (made.function == kAdd || made.function == kSubtract) && IsConstant(made.b[0]);
}

}  // namespace

Claim Relation(ScalarFunction function, bool is_signed, uint32_t constant) {
  const uint32_t least = is_signed ? 1U << 31 : 0;
  switch (function) {
    case kLessEqual:
    case kGreater:
      return {.range = {least, constant}, .inside = function == kLessEqual};
    case kGreaterEqual:
    case kLess:
      return {.range = {constant, least - 1}, .inside = function == kGreaterEqual};
    default:
      return {.range = {constant, constant}, .inside = function == kEqual};
  }
}

Term Terms::Compute(Computation computation) {
  // Any chain of constant steps becomes one addition.
  if (IsOffset(computation)) {
    const Computation* earlier = Find(computation.a[0]);
    const bool chains = earlier != nullptr && IsOffset(*earlier);
    const Term step = computation.function == kAdd ? computation.b[0] : 0 - computation.b[0];
    computation = {.function = kAdd,
                   .a = {chains ? earlier->a[0] : computation.a[0], 0},
                   .b = {Constant(step + (chains ? earlier->b[0] : 0)), 0}};
  }
  const auto [found, is_new] = known_.try_emplace(computation, MakeTerm(TermKind::kComputed, computed_.size()));
  if (!is_new) return found->second;
  uint32_t latest = 0;  // One more than the block, so that kNowhere comes first.
  for (const Term input : {computation.a[0], computation.a[1], computation.b[0], computation.b[1], computation.scc}) {
    latest = std::max(latest, Home(input) + 1);
  }
  computed_.emplace_back(computation, latest - 1);
  return found->second;
}

const Computation* Terms::Find(Term term) const {
  return KindOf(term) == TermKind::kComputed ? &computed_[static_cast<uint32_t>(term)].first : nullptr;
}

uint32_t Terms::Home(Term term) const {
  if (KindOf(term) == TermKind::kComputed) return computed_[static_cast<uint32_t>(term)].second;
  return KindOf(term) >= TermKind::kJoin ? static_cast<uint32_t>(term >> 40) & (kMostBlocks - 1) : kNowhere;
}

Claim Terms::About(Term term, Claim claim) {
  constexpr int kDeepest = 16;
  for (int depth = 0; depth < kDeepest && Find(term) != nullptr; ++depth) {
    const Computation made = *Find(term);
    if (IsOffset(made)) {
      const auto step = static_cast<uint32_t>(made.b[0]);
      claim.range = {claim.range.first - step, claim.range.last - step};
      term = made.a[0];
      continue;
    }
    const bool selects = made.function == kSelect && made.part == 0 && IsConstant(made.a[0]) && IsConstant(made.b[0]);
    if (!selects && !IsComparison(made.function)) break;
    const bool if_set = claim.range.Contains(selects ? static_cast<uint32_t>(made.a[0]) : 1) == claim.inside;
    if (if_set == (claim.range.Contains(selects ? static_cast<uint32_t>(made.b[0]) : 0) == claim.inside)) break;
    const bool has_constant = !made.wide && made.function < kBitClear && IsConstant(made.a[0]) != IsConstant(made.b[0]);
    if (selects) {
      term = made.scc;
      claim = Relation(kNotEqual, false, 0);
    } else if (has_constant) {
      const bool mirrors = IsConstant(made.a[0]);
      term = mirrors ? made.b[0] : made.a[0];
      claim = Relation(mirrors ? Mirrored(made.function) : made.function, made.is_signed,
                       static_cast<uint32_t>(mirrors ? made.a[0] : made.b[0]));
    } else {
      return Canonical(made, if_set);
    }
    claim.inside = claim.inside == if_set;
  }
  return {term, Home(term), claim.range, claim.inside};
}

// Each comparison of two unknowns is one of =, < and "the bit is set", or the opposite of one.
Claim Terms::Canonical(Computation made, bool holds) {
  if (made.function == kGreater || made.function == kLessEqual || (made.function <= kNotEqual && made.b < made.a)) {
    std::swap(made.a, made.b);
    made.function = Mirrored(made.function);
  }
  const bool opposite = made.function == kNotEqual || made.function == kGreaterEqual || made.function == kBitClear;
  if (opposite) made.function = made.function == kNotEqual ? kEqual : made.function == kBitClear ? kBitSet : kLess;
  made.is_signed = made.is_signed && made.function == kLess;
  const Term term = Compute(made);
  return {term, Home(term), {0, 0}, holds == opposite};
}

}  // namespace wavecnt
