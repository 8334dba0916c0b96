// Names a scalar value by the instructions that computed it. This only numbers values; claims.h reasons about them.
//
//   s_load_dword s4, s[0:1], 8     s4 is the term "argument at 8"
//   s_lshr_b32 s5, s4, 6           s5 is "that, shifted by 6"
//   s_lshr_b32 s9, s4, 6           the same term again
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

inline constexpr size_t kMostBlocks = size_t{1} << 18;  // That a term has room for.

using Term = uint64_t;

// A term holds its kind in the top bits. Below them: a block, an instruction and a register, or else a number.
enum class TermKind : uint8_t { kConstant, kEntry, kArgument, kJoin, kWritten, kComputed };

inline Term MakeTerm(TermKind kind, uint64_t rest) { return Index(kind) << 60 | rest; }
inline Term MakeTerm(TermKind kind, uint32_t block, uint32_t instruction, int reg) {
  return MakeTerm(kind, uint64_t{block} << 40 | uint64_t{instruction} << 8 | static_cast<uint64_t>(reg));
}
inline Term Constant(uint64_t value) { return static_cast<uint32_t>(value); }
inline TermKind KindOf(Term term) { return static_cast<TermKind>(term >> 60); }
inline uint32_t BlockOf(Term term) { return static_cast<uint32_t>(term >> 40) & (kMostBlocks - 1); }
inline int RegisterOf(Term term) { return static_cast<int>(term & 0xff); }
inline bool IsConstant(Term term) { return KindOf(term) == TermKind::kConstant; }

using TermPair = std::array<Term, 2>;  // The low word and the high one.

struct Computation {
  ScalarAction action;
  int part = 0;  // The low word, the high one, or SCC.
  TermPair a = {};
  TermPair b = {};
  Term scc = 0;

  std::array<Term, 5> Inputs() const { return {a[0], a[1], b[0], b[1], scc}; }
  // Its result, if the inputs are these numbers.
  std::optional<uint32_t> Evaluate(const std::array<uint32_t, 5>& inputs) const;
  bool operator==(const Computation&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Computation& c) {
    return Hash::combine(std::move(hash), c.action.function, c.part, c.a[0], c.b[0], c.scc);
  }
};

inline constexpr int kSccPart = 2;

// What is known of a value that depends on where the code is placed.
struct Placement {
  std::optional<uint32_t> number = {};
  uint32_t get_pc = kNowhere;   // The s_getpc that it comes from.
  uint32_t literal = kNowhere;  // The last instruction that gave it a symbol's value.
  uint32_t section = 0;         // That it points into, if it is the low word of an address.
  bool is_address = false;
};

class Terms {
 public:
  Term Compute(Computation computation);

  // A word of an s_getpc's result or of a symbol's value. It has a number, but no claim may rest on that, since the
  // linker and every repair can change it.
  Term Placed(uint32_t instruction, int part, const Placement& placement);
  Placement PlacementOf(Term term) const;
  std::optional<uint32_t> NumberOf(Term term) const { return PlacementOf(term).number; }
  // Null unless it is computed.
  const Computation* Find(Term term) const;

  // The block that last gives one of its inputs a new value; kNowhere if they all have theirs on entry.
  uint32_t Home(Term term) const;

 private:
  struct Known {
    Computation computation;
    uint32_t home;
    Placement placement;
  };

  Placement Place(const Computation& computation) const;

  absl::flat_hash_map<Computation, Term> known_;
  std::vector<Known> computed_;
};

}  // namespace wavecnt::inline analysis
