// The guesses that a run makes, each noted once.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/loops.h"
#include "kernel/program.h"

namespace wavecnt::inline sim {

enum class Guess : uint8_t {
  kTrip,  // Noted at the loop's header.
  kShortestAssumed,
  kForcedExit,
  kTaken,
  kNotTaken,
  kVectorLevel,
  kScalarLevel,
  kVectorAddresses,
  kLoadedIndex,
  kNoConflicts,
  kUnknownCall,
  kUnknownJump,
  kUndecoded,
};

inline uint64_t DefaultTrip(const Loop& loop) { return loop.is_innermost ? 8 : 2; }

class Assumptions {
 public:
  explicit Assumptions(const Program& program) : program_(program) {}

  void Note(Guess guess, uint32_t instruction) { guesses_[instruction].Add(guess); }

  // So many units of a die are taken to issue this fence together.
  void NoteFenceCrowd(uint32_t instruction, int64_t units) { fence_crowds_[instruction] = units; }

  // The arguments that the exit of the loop at this header tests, as --arg names them.
  bool WantsArguments(uint32_t header) const { return !arguments_.contains(header); }
  void NoteArguments(uint32_t header, std::vector<std::string> names) { arguments_[header] = std::move(names); }

  // An annotated instruction has run, or a loop's trip count has decided a branch.
  void NoteAnnotation(uint32_t instruction) { annotated_.insert(instruction); }
  void NoteTrip(uint32_t loop) { counted_.insert(loop); }
  bool HasRun(uint32_t annotated) const { return annotated_.contains(annotated); }
  bool HasCounted(uint32_t loop) const { return counted_.contains(loop); }

  // Of a load whose result goes into a branch or an address: whether it has read only arguments or scratch.
  void NoteOwnLoad(uint32_t instruction, bool is_own) {
    bool& so_far = own_loads_.try_emplace(instruction, true).first->second;
    so_far = so_far && is_own;
  }
  bool IsOwnLoad(uint32_t instruction) const { return own_loads_.contains(instruction) && own_loads_.at(instruction); }

  // In order.
  std::vector<uint32_t> Where(Guess guess) const;
  // Whether the run met code whose effect is not known.
  bool MetUnchecked() const;
  std::vector<std::string> Sentences(const Loops& loops, bool of_replay) const;

 private:
  std::string Places(const std::vector<uint32_t>& instructions) const;

  const Program& program_;
  absl::flat_hash_map<uint32_t, EnumSet<Guess>> guesses_;
  absl::flat_hash_map<uint32_t, std::vector<std::string>> arguments_;
  absl::flat_hash_map<uint32_t, int64_t> fence_crowds_;
  absl::flat_hash_set<uint32_t> annotated_;
  absl::flat_hash_set<uint32_t> counted_;
  absl::flat_hash_map<uint32_t, bool> own_loads_;
};

}  // namespace wavecnt::inline sim
