#include "driver/advice/study.h"

#include <algorithm>
#include <ranges>

#include "kernel/wording.h"
#include "reports/own_source.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostAdvisedPlaces = 16;
constexpr size_t kMostAdvisedSources = 4;

// A run of more instructions than this is judged by its start alone. A launch needs no such limit, as it is sampled.
constexpr int64_t kLongestWholeTrial = 2'000'000;
constexpr uint64_t kStartOfLongRun = 400'000;

// Counts instructions but for padding, so that an edited kernel is compared on the same work.
class WorkCounter : public Listener {
 public:
  explicit WorkCounter(const Program& program) : program_(program) {}

  void OnIssue(uint32_t /*wave*/, uint32_t instruction, Cycle /*cycle*/, Cycle /*length*/) override {
    if (!program_.op(instruction).IsPadding()) ++count_;
  }
  double count() const { return static_cast<double>(std::max<int64_t>(count_, 1)); }

 private:
  const Program& program_;
  int64_t count_ = 0;
};

double CyclesForEachAtStart(const Program& program, const Function& function, Simulator& simulator,
                            SimulationOptions options) {
  options.max_instructions = kStartOfLongRun;
  simulator.SetOptions(std::move(options));
  WorkCounter work(program);
  const Cycle cycles = simulator.Run(function, {&work}).cycles;
  return static_cast<double>(cycles) / work.count();
}

// With no grid, the time for each wave, since a change may let more of them be resident.
template <typename Run>
double TimeToCompare(const Run& run) {
  return run.launch ? run.launch->microseconds : static_cast<double>(run.cycles) / run.waves;
}

template <typename Key>
std::vector<Key> CostliestKeys(const std::map<Key, int64_t>& costs, size_t most) {
  std::vector<Key> keys;
  for (const auto& [key, cost] : Ranked(costs) | std::views::take(most)) keys.push_back(key);
  return keys;
}

}  // namespace

const Residency& Study::residency() const {
  if (!residency_) residency_.emplace(program, function(), simulator.timing(), options);
  return *residency_;
}

double Study::PercentOfWaveTime(const Blame& cycles) const {
  Cycle sum = 0;
  for (const auto& [at, own] : cycles) sum += own;
  return Percent(sum, report);
}

double Study::RoomLeftBy(EnumSet<Pipe> pipes) const {
  double busiest = 0;
  for (const Pipe pipe : pipes) busiest = std::max(busiest, report.pipes[Index(pipe)].second);
  const double overhead = report.launch ? report.launch->overhead_microseconds / report.launch->microseconds : 0;
  return 100 * (1 - busiest) * (1 - overhead);
}

double Study::GainOfRun(const Program& code, const Function& kernel, Simulator& own, SimulationOptions changed) const {
  if (!report.launch && report.instructions > kLongestWholeTrial) {
    if (!pace_at_start_) pace_at_start_ = CyclesForEachAtStart(program, function(), simulator, options);
    return 100 * (1 - CyclesForEachAtStart(code, kernel, own, std::move(changed)) / *pace_at_start_);
  }
  // No change makes a workgroup longer than the others.
  if (report.launch && !report.launch->imbalance) changed.seeks_rare_workgroups = false;
  own.SetOptions(std::move(changed));
  const RunSummary summary = own.Run(kernel, {});
  return summary.stopped.empty() ? 100 * (1 - TimeToCompare(summary) / TimeToCompare(report)) : 0;
}

double Study::GainOf(const WhatIf& what_if) const {
  SimulationOptions changed = options;
  changed.what_if = &what_if;
  if (std::ranges::any_of(what_if.coalesced, [&](uint32_t at) { return program.op(at).Has(Trait::kLoad); }))
    changed.sharing_memo = nullptr;
  return GainOfRun(program, function(), simulator, std::move(changed));
}

double Study::GainOf(std::span<const Edit> edits) const {
  const Sites sites = Sites::EachAlone(program);
  const Patch patch = PlaceEdits(sites, edits);
  const bool runs_others =
      std::ranges::any_of(costs, [&](const auto& entry) { return program.instructions[entry.first].CallsFunction(); });
  const Edited edited = runs_others ? Apply(patch) : Apply(patch, function());
  // The copy has no labels, so its loops are named by their headers.
  SimulationOptions changed = options;
  changed.trips.clear();
  changed.sharing_memo = nullptr;
  changed.data.landing = [&](uint32_t original) { return edited.Landing(original); };
  const Loops& loops = simulator.loops();
  for (const TripCount& trip : options.trips) {
    const std::vector<uint32_t> named =
        trip.header == kNowhere ? LoopsNamed(program, loops, trip.label) : std::vector{loops.Innermost(trip.header)};
    for (const uint32_t loop : named) {
      const uint32_t header = loops[loop].header;
      if (costs.contains(header)) changed.trips.push_back({trip.label, trip.count, edited.Landing(header)});
    }
  }
  Simulator own(edited.program, simulator.timing(), changed);
  return GainOfRun(edited.program, edited.program.functions[runs_others ? function_index : 0], own, std::move(changed));
}

AdviceReport Study::Advised(AdviceKind kind, std::string message, double gain, const Blame& blame) const {
  std::map<Place, int64_t> places;
  std::map<SourceLine, int64_t> sources;
  for (const auto& [at, cost] : blame) {
    places[PlaceOf(program, at)] += cost;
    if (const std::optional<Origin> origin = OriginOf(program, at))
      sources[{OwnSourceOf(*origin).path, OwnSourceOf(*origin).line}] += cost;
  }
  return {kind, std::move(message), gain, CostliestKeys(places, kMostAdvisedPlaces),
          CostliestKeys(sources, kMostAdvisedSources)};
}

}  // namespace wavecnt::inline driver
