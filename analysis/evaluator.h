// Gives each scalar register a term, one instruction at a time. Every static question about a value is put to this.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "analysis/terms.h"
#include "kernel/program.h"

namespace wavecnt::inline analysis {

inline constexpr int kFollowedRegisters = kScc + 1;
using RegisterTerms = std::array<Term, kFollowedRegisters>;

class Evaluator {
 public:
  explicit Evaluator(const Program& program, Descriptor descriptor = {})
      : program_(program), descriptor_(std::move(descriptor)) {}

  RegisterTerms OnEntry() const;
  // `block` tells apart the copies of one instruction.
  void Execute(uint32_t block, uint32_t at, RegisterTerms& registers);
  // Source 0 or 1, whether a register or a constant.
  std::optional<TermPair> Source(uint32_t at, int index, const RegisterTerms& registers);
  std::optional<uint32_t> SourceNumber(uint32_t at, int index, const RegisterTerms& registers);
  // The term that a conditional branch compares with zero.
  std::optional<Term> Tested(const Operation& branch, const RegisterTerms& registers);
  // Whether it is taken, with the code placed as it is.
  std::optional<bool> IsTaken(const Operation& branch, const RegisterTerms& registers);

  Terms& terms() { return terms_; }
  const Terms& terms() const { return terms_; }
  // Takes a call with no known target to change no register. The search for the targets of calls needs this.
  void TrustUnknownCalls() { trusts_unknown_calls_ = true; }

 private:
  using Result = std::array<Term, 3>;  // The low word, the high one, and SCC.

  std::optional<Result> ResultOf(uint32_t at, const RegisterTerms& registers);
  std::optional<Term> WithoutCarry(Term term);
  std::optional<uint32_t> ArgumentLoadedBy(const Operation& op, const RegisterTerms& registers) const;

  const Program& program_;
  Descriptor descriptor_;
  Terms terms_;
  bool trusts_unknown_calls_ = false;
};

// The values along one run of instructions, with nothing known at its start.
struct StraightValues {
  explicit StraightValues(const Program& program) : evaluator(program), registers(evaluator.OnEntry()) {}

  void Execute(uint32_t at) { evaluator.Execute(0, at, registers); }
  std::optional<uint32_t> Number(int reg) const { return evaluator.terms().NumberOf(registers[reg]); }

  Evaluator evaluator;
  RegisterTerms registers;
};

}  // namespace wavecnt::inline analysis
