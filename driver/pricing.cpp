// A function's path is recorded once. The part of it around each finding is then replayed, with and without the cure.
#include "driver/pricing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/occupancy.h"
#include "kernel/wording.h"
#include "sim/simulate.h"
#include "verifier/analyses.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/fix/proposals.h"

namespace wavecnt::inline driver {
namespace {

constexpr uint64_t kLongestPath = 20'000;
constexpr uint64_t kLongestTrial = 20'000'000;
constexpr uint64_t kLongestTrialForNote = 1'000'000;
constexpr int64_t kWavesForDelays = 4;  // A missing delay costs a wave nothing, and its neighbours their turn.

constexpr size_t kWholeRuns = 32;
constexpr size_t kLeastReach = 64;

class PathRecorder : public Listener {
 public:
  void OnIssue(uint32_t /*wave*/, uint32_t instruction, Cycle /*cycle*/, Cycle /*length*/) override {
    path.push_back(instruction);
  }
  std::vector<uint32_t> path;
};

class FunctionPricer {
 public:
  FunctionPricer(const Simulator& simulator, const Timing& timing, const Sites& sites, const Function& function,
                 size_t findings, uint32_t waves_for_delays)
      : simulator_(simulator),
        timing_(timing),
        sites_(sites),
        function_(function),
        waves_for_delays_(waves_for_delays) {
    PathRecorder recorder;
    simulator.Run(function, {&recorder});
    path_ = std::move(recorder.path);
    for (size_t step = 0; step < path_.size(); ++step) steps_[path_[step]].push_back(step);
    // Many findings share the work of a few whole runs.
    reach_ = std::max(kLeastReach, kWholeRuns * path_.size() / findings);
  }

  // Returns whether it loosens something, and is seen to take longer for that.
  bool Price(Finding& finding) {
    const auto own = steps_.find(finding.instruction);
    // A path that does not run a wait may still run one of those that take its place.
    auto found = own;
    for (size_t index = 0; found == steps_.end() && index < finding.edits.size(); ++index)
      found = steps_.find(finding.edits[index].instruction);
    if (found == steps_.end()) return false;
    const std::vector<size_t>& steps = found->second;
    const size_t begin = steps.front() - std::min(steps.front(), reach_);
    const size_t end = std::min(path_.size(), steps.front() + reach_);
    const uint32_t waves = finding.rule == Rule::kMissingDelayAlu ? waves_for_delays_ : 1;
    const auto [known, is_new] = as_written_.try_emplace({begin, end, waves});
    if (is_new) known->second = Replay({&sites_}, begin, end, waves);
    const Cycle saved = known->second - Replay(PlaceEdits(sites_, finding.edits), begin, end, waves);
    if (saved < 0 && finding.Loosens()) return true;
    if (own == steps_.end()) return false;
    const bool in_loop = simulator_.loops().Innermost(finding.instruction) != kNowhere;
    const auto runs = in_loop ? std::ranges::lower_bound(steps, end) - steps.begin() : 1;
    const auto gain = static_cast<double>(std::max<Cycle>(saved, 0));
    finding.cost = {std::round(10 * gain / static_cast<double>(waves * runs)) / 10, in_loop};
    return false;
  }

 private:
  Cycle Replay(const Patch& patch, size_t begin, size_t end, uint32_t waves) const {
    std::vector<uint32_t> path(&path_[begin], &path_[end - 1] + 1);
    const Edited edited = Apply(patch, path);
    return ReplayCycles(edited.program, function_, timing_, path, waves);
  }

  const Simulator& simulator_;
  const Timing& timing_;
  const Sites& sites_;
  const Function& function_;
  uint32_t waves_for_delays_;
  std::vector<uint32_t> path_;
  absl::flat_hash_map<uint32_t, std::vector<size_t>> steps_;  // Where each instruction is on the path.
  size_t reach_ = 0;
  std::map<std::tuple<size_t, size_t, uint32_t>, Cycle> as_written_;
};

void Price(const Program& program, std::vector<Finding>& findings, std::set<const Finding*>& slower) {
  std::map<uint32_t, std::vector<Finding*>> by_function;
  for (Finding& finding : findings) {
    // One about a fence has no edit to try, and its message says what it costs.
    if (finding.severity == Severity::kPerf && !kFenceRules.Has(finding.rule))
      by_function[finding.function].push_back(&finding);
  }
  if (by_function.empty()) return;
  SimulationOptions one_wave;
  one_wave.waves = one_wave.simds = 1;
  one_wave.max_instructions = kLongestPath;
  const Timing timing = BuiltInTiming(*program.target.gpu);
  const Simulator simulator(program, timing, one_wave);
  const Sites sites = Sites::EachAlone(program);
  const WavesPerSimd occupancy(program);
  for (const auto& [function, own] : by_function) {
    const int64_t waves =
        std::min(occupancy.Of(program.functions[function]).value_or(kWavesForDelays), kWavesForDelays);
    FunctionPricer pricer(simulator, timing, sites, program.functions[function], own.size(),
                          static_cast<uint32_t>(waves));
    for (Finding* finding : own) {
      if (pricer.Price(*finding)) slower.insert(finding);
    }
  }
}

// An annotation that only the simulator can fault must not stop a check or a repair, so it gives no times.
Cycles CyclesOf(const Program& program, const std::vector<uint32_t>& functions, Load load, uint64_t longest) try {
  SimulationOptions options;
  options.max_instructions = longest;
  if (load.waves > 0) options.waves = load.waves;
  options.seed = load.seed;
  const Simulator simulator(program, BuiltInTiming(*program.target.gpu), options);
  const WavesPerSimd occupancy(program);
  Cycles cycles;
  cycles.reserve(functions.size());
  for (const uint32_t function : functions) {
    // No launch has more waves than fit.
    if (load.waves > occupancy.Of(program.functions[function]).value_or(load.waves) && load.waves > 1) {
      cycles.emplace_back(0);
      continue;
    }
    const RunSummary summary = simulator.Run(program.functions[function], {});
    cycles.push_back(summary.stopped.empty() ? std::optional(summary.cycles) : std::nullopt);
  }
  return cycles;
} catch (const InputError&) {
  return Cycles(functions.size());
}

constexpr Rules kMovesOfWaits = {Rule::kRedundantWait, Rule::kExcessiveWait};

std::vector<Edit> MovesAmong(const Findings& findings) {
  std::vector<Edit> edits;
  for (const Finding& finding : findings) {
    if (kMovesOfWaits.Has(finding.rule)) Append(edits, finding.edits);
  }
  return edits;
}

// With one wave on each SIMD.
Cycles CyclesOnceTuned(const Program& program, const std::vector<uint32_t>& functions, std::span<const Edit> edits) {
  const Sites sites = Sites::EachAlone(program);
  return CyclesOf(Apply(PlaceEdits(sites, edits)).program, functions, kLoads.front(), kLongestTrialForNote);
}

}  // namespace

// An annotation that only the simulator can fault must not stop a check, so the findings go without a cost.
void PriceFindings(const Program& program, std::vector<Finding>& findings) {
  std::set<const Finding*> slower;
  try {
    Price(program, findings, slower);
  } catch (const InputError& error) {
    program.sources->notes.push_back(std::string("some perf findings have no cost, since simulate refuses this: ") +
                                     error.what());
  }
  std::erase_if(findings, [&](const Finding& finding) { return slower.contains(&finding); });
}

Cycles SimulatedCycles(const Program& program, const std::vector<uint32_t>& functions, Load load) {
  return CyclesOf(program, functions, load, kLongestTrial);
}

std::string GainIfPlain(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, Selection rules,
                        const Findings* found) {
  constexpr double kLeastWorthSaying = 0.01;
  if (rules.assumes_plain || !rules.Has(Rule::kExcessiveWait)) return "";
  const Program& program = analyses.program();
  rules = rules & (kMovesOfWaits | kRaceRules);
  const std::vector<Edit> usual =
      found != nullptr ? MovesAmong(*found) : MovesAmong(Verify(analyses, functions, rules));
  rules.assumes_plain = true;
  const std::vector<Edit> plain = MovesAmong(Verify(analyses, functions, rules));
  if (usual == plain) return "";
  const Cycles before = CyclesOnceTuned(program, functions, usual);
  const Cycles after = CyclesOnceTuned(program, functions, plain);
  double best = 0;
  uint32_t gainer = 0;
  for (size_t index = 0; index < functions.size(); ++index) {
    if (!before[index] || !after[index]) continue;
    const double gain =
        1 - static_cast<double>(*after[index]) / static_cast<double>(std::max<int64_t>(*before[index], 1));
    if (gain > best) std::tie(best, gainer) = std::pair(gain, functions[index]);
  }
  if (best < kLeastWorthSaying) return "";
  return fmt::format(
      "if no access that looks plain is atomic or volatile, --assume-plain would save about {:.0f}% more of the "
      "simulated cycles of {}, with one wave on each SIMD",
      100 * best, Demangled(program.functions[gainer].name));
}

}  // namespace wavecnt::inline driver
