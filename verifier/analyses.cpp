#include "verifier/analyses.h"

#include <utility>

#include "analysis/feasible_paths.h"

namespace wavecnt::inline verifier {

const Openings& FunctionAnalyses::HazardOpenings() {
  if (!openings_) openings_.emplace(whole_.program(), function_, whole_.hazards());
  return *openings_;
}

const Function& FunctionAnalyses::RunnablePaths() {
  if (!std::exchange(has_sought_paths_, true)) feasible_ = FeasiblePaths(whole_.program(), function_);
  return feasible_ ? *feasible_ : function_;
}

const RaceVerdict& FunctionAnalyses::Races(const Selection& rules) {
  if (!races_ || rules_of_races_ != (rules.rules & kRaceRules)) {
    rules_of_races_ = rules.rules & kRaceRules;
    races_ = CheckRaces({whole_.program(), function_, rules_of_races_});
  }
  return *races_;
}

const WavesPerSimd& ProgramAnalyses::Waves() const {
  std::call_once(has_waves_, [&] { waves_.emplace(program_); });
  return *waves_;
}

FunctionAnalyses& ProgramAnalyses::Of(uint32_t function) {
  std::unique_ptr<FunctionAnalyses>& own = functions_[function];
  if (own == nullptr) own = std::make_unique<FunctionAnalyses>(*this, program_.functions[function]);
  return *own;
}

}  // namespace wavecnt::inline verifier
