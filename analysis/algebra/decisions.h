// What the branches of one path have shown of values that are not known.
//
//   s_cmp_lt_i32 s4, 2 / s_cbranch_scc1 not taken      s4 is from 2 to INT32_MAX
//   s_sub_u32 s4, s4, 1 / s_cmp_eq_u32 s4, 0           so this fails
#pragma once

#include <optional>
#include <vector>

#include "analysis/algebra/uniform_values.h"

namespace wavecnt::inline analysis {

// That a word is not zero, or that it is.
struct Decision {
  Word test;
  bool holds = true;

  bool operator==(const Decision&) const = default;
};

// That `subject` is from `first` to `last`, which may wrap round.
struct Span {
  Word subject;
  uint32_t first = 0;
  uint32_t last = 0;

  Span Opposite() const { return {subject, last + 1, first - 1}; }
  bool Contains(uint32_t value) const { return value - first <= last - first; }
};

// What a decision says of the innermost value of which it says just as much. Its test must not be a number.
Span SpanWhere(const UniformValues& values, Decision decision);

class Decisions {
 public:
  // How far it looks into choices within choices.
  static constexpr int kDeepest = 4;

  const std::vector<Decision>& all() const { return decisions_; }

  std::vector<Decision>& all() { return decisions_; }

  // Whether the word is not zero, if that follows. Nothing does not mean that both can be.
  std::optional<bool> Decide(const UniformValues& values, Word test, int depth = kDeepest) const;
  void Add(const UniformValues& values, Decision decision, int depth = kDeepest);

 private:
  std::vector<Decision> decisions_;
};

}  // namespace wavecnt::inline analysis
