#include "verifier/validity/taint_state.h"

#include <algorithm>

#include "verifier/validity/inventory.h"

namespace wavecnt::inline verifier {

const Taint* TaintState::Find(int reg) const {
  const auto found = std::ranges::lower_bound(written_, reg, {}, &Taint::reg);
  return found != written_.end() && found->reg == reg ? &*found : nullptr;
}

Taint TaintState::Read(int reg, RegisterRange operand, uint32_t at) const {
  if (!tainted_.Has(reg)) return {reg};
  if (const Taint* taint = Find(reg)) return *taint;
  const auto is_unset = [&](int other) {
    return operand.Contains(other) && tainted_.Has(other) && Find(other) == nullptr;
  };
  int first = reg;
  int end = reg + 1;
  while (is_unset(first - 1)) --first;
  while (is_unset(end)) ++end;
  return {reg, reg == kScc ? 1 : UINT32_MAX, at, Registers(first, end - first)};
}

void TaintState::Set(const Taint& taint) {
  const auto place = std::ranges::lower_bound(written_, taint.reg, {}, &Taint::reg);
  if (place != written_.end() && place->reg == taint.reg) {
    *place = taint;
  } else {
    written_.insert(place, taint);
  }
  tainted_.Add(taint.reg);
}

void TaintState::Clear(const Operand& written) {
  if (!written.indexed && !tainted_.HasAny(written.registers)) return;
  RemoveWritten(written, tainted_);
  std::erase_if(written_, [&](const Taint& taint) { return !tainted_.Has(taint.reg); });
}

void TaintState::ClearThoseInSomeLanes() {
  for (const Taint& taint : written_) {
    if (taint.is_in_some_lanes) tainted_.Remove(Registers(taint.reg));
  }
  std::erase_if(written_, [](const Taint& taint) { return taint.is_in_some_lanes; });
}

// The earlier origin is kept, so each part of a taint can change only one way, and the solver ends.
bool TaintState::Join(const TaintState& other, bool needs_both) {
  TaintState joined(tainted_);
  needs_both ? joined.tainted_ &= other.tainted_ : joined.tainted_ |= other.tainted_;
  joined.has_changed_exec = has_changed_exec || other.has_changed_exec;
  const auto join = [&](int reg) {
    const Taint a = Read(reg, {}, kNowhere);
    const Taint b = other.Read(reg, {}, kNowhere);
    Taint both = a.origin <= b.origin ? a : b;
    both.bits = needs_both ? a.bits & b.bits : a.bits | b.bits;
    both.is_computed = a.is_computed || b.is_computed;
    both.is_in_some_lanes = a.is_in_some_lanes || b.is_in_some_lanes;
    both.bits != 0 ? joined.Set(both) : joined.tainted_.Remove(Registers(reg));
  };
  for (const Taint& taint : written_) join(taint.reg);
  for (const Taint& taint : other.written_) {
    if (Find(taint.reg) == nullptr) join(taint.reg);
  }
  const bool has_changed =
      joined.tainted_ != tainted_ || joined.written_ != written_ || joined.has_changed_exec != has_changed_exec;
  *this = std::move(joined);
  return has_changed;
}

}  // namespace wavecnt::inline verifier
