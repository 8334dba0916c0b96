// What the checks work out about a program and its functions. Each result is made when it is first wanted, and kept, so
// that verifying again with other rules repeats none of it.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "analysis/occupancy.h"
#include "verifier/hazards/openings.h"
#include "verifier/races/race_check.h"

namespace wavecnt::inline verifier {

inline constexpr Rules kRaceRules = {Rule::kLdsRace, Rule::kBarrierMismatch};

class ProgramAnalyses;

// For one thread at a time.
class FunctionAnalyses {
 public:
  FunctionAnalyses(const ProgramAnalyses& whole, const Function& function) : whole_(whole), function_(function) {}

  const ProgramAnalyses& whole() const { return whole_; }
  const Function& function() const { return function_; }

  const Openings& HazardOpenings();
  // The function without the paths that cannot run. It is `function()` itself if all can.
  const Function& RunnablePaths();
  // It lasts until the next call with other kRaceRules.
  const RaceVerdict& Races(const Selection& rules);

  // Frees what is large, and quick to make again.
  void Trim() { openings_.reset(); }

 private:
  const ProgramAnalyses& whole_;
  const Function& function_;
  std::optional<Openings> openings_;
  bool has_sought_paths_ = false;
  std::optional<Function> feasible_;
  Rules rules_of_races_;
  std::optional<RaceVerdict> races_;
};

// Threads may share it, if each has functions of its own. The program must outlive it.
class ProgramAnalyses {
 public:
  explicit ProgramAnalyses(const Program& program)
      : program_(program), hazards_(program), functions_(program.functions.size()) {}

  const Program& program() const { return program_; }
  const HazardTable& hazards() const { return hazards_; }
  const WavesPerSimd& Waves() const;

  FunctionAnalyses& Of(uint32_t function);

 private:
  const Program& program_;
  HazardTable hazards_;
  mutable std::once_flag has_waves_;
  mutable std::optional<WavesPerSimd> waves_;
  std::vector<std::unique_ptr<FunctionAnalyses>> functions_;
};

}  // namespace wavecnt::inline verifier
