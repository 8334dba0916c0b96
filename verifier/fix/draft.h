// An input's text on its way to being repaired. Each patch is written, read again, and checked against the input. One
// that does damage is not kept, and the stretch that it broke is closed to edits from then on.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "kernel/read.h"
#include "verifier/finding.h"
#include "verifier/fix/correspondence.h"
#include "verifier/fix/distances.h"

namespace wavecnt::inline verifier {

class ProgramAnalyses;

class Draft {
 public:
  // All three must outlive it.
  Draft(const Program& input, const Constraints& constraints, const ReadOptions& options);

  const Program& input() const { return *input_; }
  const Program& program() const;
  // Copies of a draft share them until one is edited. They keep the program alive, unless that is the input.
  const std::shared_ptr<ProgramAnalyses>& analyses() const { return current_; }
  // Edits are placed by these. They last until the next call of Try or Close.
  const Sites& sites() const { return *sites_; }
  const EditCounts& edits() const { return edits_; }
  // For each instruction, the one of the input that it is or stands beside.
  const std::vector<uint32_t>& origin() const { return from_input_.origin; }

  // Returns whether the patch was kept.
  bool Try(const Patch& patch);
  // Says how many of the edits that have just been kept are only for these hazards.
  void CountAsDisputed(const DisputedEdits& disputed);
  // Allows no more edits at these instructions of the input.
  void Close(const std::set<uint32_t>& instructions, std::string reason);

 private:
  std::vector<Distance> Write(const Patch& patch);
  void Refuse(const Patch& patch, const std::vector<Distance>& damage);
  void Block(const Distance& distance);
  void Refresh();

  const Program* input_;
  const Constraints* constraints_;
  const ReadOptions* options_;
  std::shared_ptr<ProgramAnalyses> current_;
  Correspondence from_input_;
  std::vector<std::shared_ptr<const Blocker>> blockers_;  // For each instruction of the input.
  std::shared_ptr<const Sites> sites_;
  EditCounts edits_;
};

}  // namespace wavecnt::inline verifier
