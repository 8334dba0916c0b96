// Names a scalar value by how it was computed, so that two branches can be seen to test one value.
// A term means the same from one run of its home block to the next.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace wavecnt {

inline constexpr size_t kMostBlocks = size_t{1} << 18;  // That a term has room for.

using Term = uint64_t;

// The 32-bit values from `first` up to `last`, going round past the largest if need be.
struct ValueRange {
  uint32_t first = 0;
  uint32_t last = 0;

  bool Contains(uint32_t value) const { return value - first <= last - first; }
};

// That a value lies within a range, or outside it.
struct Claim {
  Term subject = 0;
  uint32_t home = kNowhere;  // The block that gives the subject its value; kNowhere if it has one on entry.
  ValueRange range;
  bool inside = true;
};

// A term holds its kind in the top bits. Below them: a block, an instruction and a register, or else a number.
enum class TermKind : uint8_t { kConstant, kEntry, kArgument, kJoin, kWritten, kComputed };

inline Term MakeTerm(TermKind kind, uint64_t rest) { return Index(kind) << 60 | rest; }
inline Term MakeTerm(TermKind kind, uint32_t block, uint32_t instruction, int reg) {
  return MakeTerm(kind, uint64_t{block} << 40 | uint64_t{instruction} << 8 | static_cast<uint64_t>(reg));
}
inline Term Constant(uint64_t value) { return static_cast<uint32_t>(value); }
inline TermKind KindOf(Term term) { return static_cast<TermKind>(term >> 60); }
inline bool IsConstant(Term term) { return KindOf(term) == TermKind::kConstant; }

using TermPair = std::array<Term, 2>;  // The low word and the high one.

struct Computation {
  ScalarFunction function = ScalarFunction::kUnknown;
  bool is_signed = false;
  bool wide = false;
  int part = 0;  // The low word, the high one, or SCC.
  int shift = 0;
  TermPair a = {};
  TermPair b = {};
  Term scc = 0;

  bool operator==(const Computation&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Computation& c) {
    return Hash::combine(std::move(hash), c.function, c.part, c.a[0], c.b[0], c.scc);
  }
};

inline constexpr int kSccPart = 2;

// That a value stands in this relation to a constant.
Claim Relation(ScalarFunction function, bool is_signed, uint32_t constant);

class Terms {
 public:
  Term Compute(Computation computation);

  // Null unless it is computed.
  const Computation* Find(Term term) const;

  // Restates a claim about `term` as one about what `term` was computed from, as far as that is exact.
  Claim About(Term term, Claim claim);

 private:
  uint32_t Home(Term term) const;
  Claim Canonical(Computation made, bool holds);

  absl::flat_hash_map<Computation, Term> known_;
  std::vector<std::pair<Computation, uint32_t>> computed_;  // Each with its home.
};

}  // namespace wavecnt
