// What the branches of one path have shown of values that are not known.
//
//   s_cmp_lt_i32 s4, 2 / s_cbranch_scc1 not taken      s4 is from 2 to INT32_MAX
//   s_sub_u32 s4, s4, 1 / s_cmp_eq_u32 s4, 0           so this fails
#pragma once

#include <optional>
#include <vector>

#include "lanes/values.h"

namespace wavecnt::inline lanes {

// That a word is not zero, or that it is.
struct Decision {
  Word test;
  bool holds = true;

  bool operator==(const Decision&) const = default;
};

class Facts {
 public:
  // How far it looks into choices within choices.
  static constexpr int kDeepest = 4;

  const std::vector<Decision>& decisions() const { return decisions_; }

  std::vector<Decision>& decisions() { return decisions_; }

  // Whether the word is not zero, if that follows. Nothing does not mean that both can be.
  std::optional<bool> Decide(const WaveValues& values, Word test, int depth = kDeepest) const;
  void Add(const WaveValues& values, Decision decision, int depth = kDeepest);

 private:
  std::vector<Decision> decisions_;
};

}  // namespace wavecnt::inline lanes
