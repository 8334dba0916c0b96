// The guesses that a run makes, each noted once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/loops.h"
#include "kernel/program.h"

namespace wavecnt {

enum class Guess : uint8_t {
  kTrip,  // Noted at the loop's header.
  kForcedExit,
  kTaken,
  kNotTaken,
  kVectorLevel,
  kScalarLevel,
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

  // Whether the run met code whose effect is not known.
  bool MetUnchecked() const;
  std::vector<std::string> Sentences(const Loops& loops) const;

 private:
  std::vector<uint32_t> Where(Guess guess) const;
  std::string Places(const std::vector<uint32_t>& instructions) const;

  const Program& program_;
  absl::flat_hash_map<uint32_t, EnumSet<Guess>> guesses_;
};

}  // namespace wavecnt
