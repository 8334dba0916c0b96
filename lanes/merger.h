// Makes the values of one path stand for those of another too, as a loop needs if it is to be run a bounded number of
// times.
//
//   first time round    s4 = n       SCC = (n < 2)
//   second              s4 = n - 1   SCC = (n - 1 < 2)
//   merged              s4 = m       SCC = (m < 2)        which stands for the third as it is
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>

#include "analysis/algebra/decisions.h"
#include "lanes/values.h"

namespace wavecnt::inline lanes {

class Merger {
 public:
  // `variables` are the inputs that earlier merges into this path have made. They may stand for anything.
  // `choice` says whether the waves agree on which of the two paths is run.
  Merger(WaveValues& values, absl::flat_hash_set<uint32_t>& variables, Agreement choice)
      : values_(values),
        variables_(variables),
        choice_(choice),
        first_variable_(variables.empty() ? UINT32_MAX : std::ranges::min(variables)) {}

  // Both return whether `kept` has changed. The decisions come after all the words.
  // With `is_coarse`, words that differ keep none of their known bits, so that a loop need not wear those away.
  bool Merge(Word& kept, Word other, bool is_coarse);
  bool Merge(Decisions& kept, const Decisions& other);

 private:
  struct Meaning {
    Word other;
    Word merged;
  };
  static uint64_t Id(Word word) { return uint64_t{word.bits} << 1 | (word.is_number() ? 1 : 0); }

  Word Merged(Word kept, Word other, int depth);
  Word MergedUniform(Word kept, Word other, int depth);
  // Nothing if it is made of a variable that lies too deep to be restated.
  std::optional<Meaning> Restated(Word word, int depth);
  bool HasVariable(Word word);

  WaveValues& values_;
  bool is_coarse_ = false;
  absl::flat_hash_set<uint32_t>& variables_;
  Agreement choice_;
  uint32_t first_variable_;
  absl::flat_hash_map<uint32_t, bool> has_variable_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, Word> pairs_;
  absl::flat_hash_map<uint64_t, Meaning> meanings_;  // By the kept word.
};

}  // namespace wavecnt::inline lanes
