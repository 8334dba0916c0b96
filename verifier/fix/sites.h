// The statements of a program's main file, and what may be done to each. One in a macro or a repeat is one site however
// often it is expanded, so an edit there is made once and acts on every expansion.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// What keeps an edit from being made safely.
struct Blocker {
  std::optional<SourceLocation> location;  // None if it is the edit's own place.
  std::string reason;
  bool allows_rewriting = true;  // Only a change of size would do harm.
};

// The instruction that always runs just before `at`, if it was written along with it; else kNowhere.
uint32_t Neighbour(const Program& program, uint32_t at);

class Sites {
 public:
  // `blockers` has an entry, or null, for each instruction; or it is empty.
  explicit Sites(const Program& program, const std::vector<const Blocker*>& blockers = {});
  // For trying a change on one expansion, as if it had a line of its own.
  static Sites EachAlone(const Program& program) { return Sites(&program); }

  const Program& program() const { return *program_; }
  // A site is named by its first instruction.
  uint32_t Of(uint32_t instruction) const { return site_of_.empty() ? instruction : site_of_[instruction]; }
  std::vector<uint32_t> Members(uint32_t site) const;
  bool IsShared(uint32_t instruction) const { return members_.contains(Of(instruction)); }
  // What is merged into a line acts on all its expansions, so that line must be the neighbour in each.
  uint32_t NeighbourInEveryUse(uint32_t instruction) const;

  // Why nothing may be written at the instruction; or, with `resizes`, why no line may be added or removed there.
  std::optional<Blocker> BlockerAt(uint32_t instruction, bool resizes) const;
  bool CanResize(uint32_t instruction) const { return !BlockerAt(instruction, true); }
  // Whether the statement uses no symbol or parameter, so that spelling it anew loses nothing.
  bool IsLiteral(uint32_t instruction) const;

 private:
  explicit Sites(const Program* program) : program_(program) {}

  const Program* program_;
  std::vector<uint32_t> site_of_;
  absl::flat_hash_map<uint32_t, std::vector<uint32_t>> members_;  // Of the sites that have several.
  absl::flat_hash_set<uint32_t> with_other_neighbours_;           // The sites whose members follow different lines.
  absl::flat_hash_map<uint32_t, const Blocker*> blockers_;
};

}  // namespace wavecnt::inline verifier
