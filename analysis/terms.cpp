#include "analysis/terms.h"

#include <algorithm>

#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

using enum ScalarFunction;

bool IsOffset(const Computation& made) {
  return made.part == 0 && !made.action.wide && (made.action.function == kAdd || made.action.function == kSubtract) &&
         IsConstant(made.b[0]);
}

}  // namespace

std::optional<uint32_t> Computation::Evaluate(const std::array<uint32_t, 5>& inputs) const {
  // Generations differ on the SCC of a maximum of equal values.
  if (SemanticsOf(action.function).formula.compute == nullptr || (action.function == kMaximum && part == kSccPart))
    return std::nullopt;
  const ScalarOutcome outcome = ComputeScalar(action, uint64_t{inputs[1]} << 32 | inputs[0],
                                              uint64_t{inputs[3]} << 32 | inputs[2], inputs[4] != 0);
  if (part == kSccPart) return outcome.scc ? 1 : 0;
  return static_cast<uint32_t>(outcome.value >> (32 * part));
}

Term Terms::Placed(uint32_t instruction, int part, const Placement& placement) {
  const Computation leaf = {.action = {kGetPc}, .part = part, .a = {instruction, 0}};
  const auto [found, is_new] = known_.try_emplace(leaf, MakeTerm(TermKind::kComputed, computed_.size()));
  if (is_new) computed_.push_back({leaf, kNowhere, placement});
  return found->second;
}

Placement Terms::PlacementOf(Term term) const {
  if (IsConstant(term)) return {static_cast<uint32_t>(term)};
  return KindOf(term) == TermKind::kComputed ? computed_[static_cast<uint32_t>(term)].placement : Placement();
}

Placement Terms::Place(const Computation& computation) const {
  Placement placement;
  std::array<uint32_t, 5> numbers = {};
  size_t known = 0;
  for (const Term input : computation.Inputs()) {
    const Placement from = PlacementOf(input);
    if (from.number) numbers[known++] = *from.number;
    if (from.get_pc != kNowhere) placement.get_pc = from.get_pc;
    if (from.literal != kNowhere && (placement.literal == kNowhere || from.literal > placement.literal))
      placement.literal = from.literal;
  }
  if (known == numbers.size()) placement.number = computation.Evaluate(numbers);
  const Placement a = PlacementOf(computation.a[0]);
  const Placement b = PlacementOf(computation.b[0]);
  const ScalarFunction function = computation.action.function;
  const bool keeps_address = function == kAdd || ((function == kSubtract || function == kAnd) && a.is_address);
  placement.is_address = computation.part == 0 && keeps_address && a.is_address != b.is_address;
  // A symbol that is relative to its own place takes an address into the symbol's section.
  const Placement& offset = a.is_address ? b : a;
  placement.section = offset.section != 0 ? offset.section : (a.is_address ? a : b).section;
  return placement;
}

Term Terms::Compute(Computation computation) {
  // Any chain of constant steps becomes one addition.
  if (IsOffset(computation)) {
    const Computation* earlier = Find(computation.a[0]);
    const bool chains = earlier != nullptr && IsOffset(*earlier);
    const Term step = computation.action.function == kAdd ? computation.b[0] : 0 - computation.b[0];
    computation = {.action = {kAdd},
                   .a = {chains ? earlier->a[0] : computation.a[0], 0},
                   .b = {Constant(step + (chains ? earlier->b[0] : 0)), 0}};
  }
  const auto [found, is_new] = known_.try_emplace(computation, MakeTerm(TermKind::kComputed, computed_.size()));
  if (!is_new) return found->second;
  uint32_t latest = 0;  // One more than the block, so that kNowhere comes first.
  for (const Term input : computation.Inputs()) {
    latest = std::max(latest, Home(input) + 1);
  }
  computed_.push_back({computation, latest - 1, Place(computation)});
  return found->second;
}

const Computation* Terms::Find(Term term) const {
  return KindOf(term) == TermKind::kComputed ? &computed_[static_cast<uint32_t>(term)].computation : nullptr;
}

uint32_t Terms::Home(Term term) const {
  if (KindOf(term) == TermKind::kComputed) return computed_[static_cast<uint32_t>(term)].home;
  return KindOf(term) == TermKind::kJoin || KindOf(term) == TermKind::kWritten ? BlockOf(term) : kNowhere;
}

}  // namespace wavecnt::inline analysis
