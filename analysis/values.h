// The term of each scalar register at each block of a function, over all paths.
//
//        s_mov_b32 s4, 0          the constant 0
//   .L:  s_add_u32 s4, s4, 1      reads the join of s4 at .L, since the two ways in bring different terms
//        s_cbranch_scc1 .L
//
// This is value numbering in SSA form: where paths bring different terms, the register gets a new one for that join.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "analysis/evaluator.h"

namespace wavecnt::inline analysis {

class Values {
 public:
  static bool CanFollow(const std::vector<Block>& blocks) { return blocks.size() <= kMostBlocks; }
  // `blocks` must outlive it.
  Values(const Program& program, const std::vector<Block>& blocks, Evaluator evaluator);

  Evaluator& evaluator() { return evaluator_; }
  RegisterTerms Into(uint32_t block) const;
  const RegisterTerms& OutOf(uint32_t block) const { return out_[block]; }
  // Just before its last instruction.
  RegisterTerms AtEndOf(uint32_t block);
  const std::vector<uint32_t>& predecessors(uint32_t block) const { return predecessors_[block]; }

  // With the code placed as it is, some branches go one way only. These three leave out what that rules out.
  bool CanRun(uint32_t block) const { return can_run_[block]; }
  // What a term may be, seen through joins and selects.
  const std::vector<Term>& Choices(Term term);
  // All the numbers that it may be, in order. Empty if they are not known, or are many.
  std::vector<uint32_t> Numbers(Term term, int depth = 0);

 private:
  void Visit(uint32_t block);
  bool AddLoopJoins(bool everywhere);
  void FindRunnable();
  bool Leads(uint32_t from, uint32_t to) const;

  const Program& program_;
  const std::vector<Block>& blocks_;
  Evaluator evaluator_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<std::vector<int>> loop_joins_;
  std::vector<RegisterTerms> out_;
  std::vector<std::optional<bool>> is_taken_;
  std::vector<bool> can_run_;
  std::map<Term, std::vector<Term>> choices_;
  absl::flat_hash_map<Term, std::vector<uint32_t>> numbers_;
};

}  // namespace wavecnt::inline analysis
