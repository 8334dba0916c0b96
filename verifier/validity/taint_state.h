// Which bits of which registers hold a bad value, at one place.
#pragma once

#include <vector>

#include "kernel/program.h"
#include "verifier/validity/register_mask.h"

namespace wavecnt::inline verifier {

struct Taint {
  int reg = 0;
  uint32_t bits = 0;
  // The instruction that first read or made the bad value, and its registers there.
  uint32_t origin = kNowhere;
  RegisterRange origin_registers = {};
  bool is_computed = false;       // It is more than a copy of a register that nothing has set.
  bool is_in_some_lanes = false;  // It was written under a mask, and the other lanes may be good.

  bool operator==(const Taint&) const = default;
};

class TaintState {
 public:
  TaintState() = default;
  explicit TaintState(const RegisterMask& unset) : tainted_(unset) {}

  bool empty() const { return tainted_.empty(); }
  bool HasAny(RegisterRange operand) const { return tainted_.HasAny(operand); }
  // One word of an operand, as the instruction `at` reads it. It has no bits if it is good.
  Taint Read(int reg, RegisterRange operand, uint32_t at) const;

  void Set(const Taint& taint);
  void Clear(const Operand& written);
  void ClearThoseInSomeLanes();

  // What is bad on both ways in, or on either. Each returns whether this has changed.
  bool Intersect(const TaintState& other) { return Join(other, true); }
  bool Unite(const TaintState& other) { return Join(other, false); }

  bool has_changed_exec = false;

 private:
  const Taint* Find(int reg) const;
  bool Join(const TaintState& other, bool needs_both);

  RegisterMask tainted_;
  // In the order of their registers. A tainted register that is not among them has never been written.
  std::vector<Taint> written_;
};

}  // namespace wavecnt::inline verifier
