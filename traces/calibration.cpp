#include "traces/calibration.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "traces/trace_replay.h"

namespace wavecnt::inline traces {
namespace {

constexpr size_t kLeastIterations = 8;
// A longer gap on a line's first visit is a miss in the instruction cache.
constexpr Cycle kFetchMiss = 100;

struct Issued {
  Cycle cycle;
  uint32_t instruction;
};

class IssueTimes : public Listener {
 public:
  IssueTimes(const Program& program, size_t count) : waves(count), program_(program) {}
  void OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle /*length*/) override {
    if (IsTraced(program_.op(instruction), program_.target)) waves[wave].push_back({cycle, instruction});
  }

  std::vector<std::vector<Issued>> waves;

 private:
  const Program& program_;
};

struct Sums {
  double measured = 0;
  double simulated = 0;

  std::optional<double> Error() const {
    return measured > 0 ? std::optional(std::abs(simulated / measured - 1)) : std::nullopt;
  }
};

class Scorer {
 public:
  explicit Scorer(const Program& program) : program_(program) {}

  void AddWave(std::span<const TraceRecord> records, std::span<const Issued> issued) {
    const auto gap = [&](size_t from, size_t to) {
      return Sums{static_cast<double>(records[to].issue - records[from].issue),
                  static_cast<double>(issued[to].cycle - issued[from].cycle)};
    };
    std::map<uint32_t, std::vector<size_t>> visits;
    for (size_t step = 1; step < records.size(); ++step) {
      std::vector<size_t>& own = visits[issued[step].instruction];
      own.push_back(step);
      const bool is_fetch = own.size() == 1 && gap(step - 1, step).measured >= kFetchMiss;
      if (!is_fetch && !AwaitsOthers(issued[step].instruction) &&
          !program_.op(issued[step - 1].instruction).ArrivesAtBarrier())
        Add(gap(step - 1, step), lines_[issued[step].instruction]);
    }
    if (visits.empty()) return;
    Add(gap(0, records.size() - 1), life_);
    const std::vector<size_t>& hottest =
        std::ranges::max_element(visits, {}, [](const auto& line) { return line.second.size(); })->second;
    for (size_t visit = 2; hottest.size() >= kLeastIterations && visit < hottest.size(); ++visit)
      iterations_.push_back(gap(hottest[visit - 1], hottest[visit]));
  }

  Figures Finish() {
    Sums busy;
    double misplaced = 0;
    for (const auto& [instruction, line] : lines_) {
      Add(line, busy);
      misplaced += std::abs(line.simulated - line.measured);
    }
    const auto median = [&](double Sums::* side) {
      const auto middle = iterations_.begin() + std::ssize(iterations_) / 2;
      std::ranges::nth_element(iterations_, middle, {}, side);
      return iterations_.empty() ? 0 : (*middle).*side;
    };
    const Sums loop = {median(&Sums::measured), median(&Sums::simulated)};
    return {busy.Error(), Sums{busy.measured, busy.measured + misplaced}.Error(), loop.Error(), life_.Error()};
  }

 private:
  static void Add(const Sums& part, Sums& sums) {
    sums = {sums.measured + part.measured, sums.simulated + part.simulated};
  }
  bool AwaitsOthers(uint32_t at) const {
    const Operation& op = program_.op(at);
    return op.IsCounterWait() || op.ArrivesAtBarrier() || op.Is(Special::kMessage) || op.flow == Flow::kEnd;
  }

  const Program& program_;
  std::map<uint32_t, Sums> lines_;
  std::vector<Sums> iterations_;
  Sums life_;
};

Figures ErrorsOf(const Specimen& specimen, const Timing& timing) {
  IssueTimes times(*specimen.program, specimen.trace.waves.size());
  Simulator(*specimen.program, timing, specimen.options).Run(*specimen.function, {&times});
  Scorer scorer(*specimen.program);
  for (size_t wave = 0; wave < times.waves.size(); ++wave) {
    const std::span records(specimen.trace.waves[wave].records);
    const auto length = static_cast<double>(std::min(records.size(), times.waves[wave].size()));
    const auto first = static_cast<size_t>(specimen.from * length);
    const size_t count = static_cast<size_t>(specimen.to * length) - first;
    scorer.AddWave(records.subspan(first, count), std::span(times.waves[wave]).subspan(first, count));
  }
  return scorer.Finish();
}

double Loss(const std::vector<Specimen>& specimens, const Timing& timing) {
  double loss = 0;
  for (const std::optional<double> figure : wavecnt::ErrorsOf(specimens, timing)) loss += figure.value_or(0);
  return loss;
}

struct Knob {
  std::string_view name;
  double least_gain;  // In the sum of the errors.
};

// The guesses come first. The rest also time launches, whose addresses are known, and so must earn more to be changed.
constexpr auto kKnobs = std::to_array<Knob>({{"tiled_hit_percent", 0.005},
                                             {"tiled_latency", 0.005},
                                             {"stream_hit_percent", 0.005},
                                             {"vmem_default_latency", 0.005},
                                             {"smem_miss", 0.01},
                                             {"store_latency", 0.01},
                                             {"lds_latency", 0.02},
                                             {"vmem_queue", 0.02},
                                             {"vmem_bytes_in_flight", 0.03},
                                             {"l2_bytes_per_cycle", 0.03},
                                             {"dram_bytes_per_cycle", 0.03}});

}  // namespace

Figures ErrorsOf(const std::vector<Specimen>& specimens, const Timing& timing) {
  Figures means;
  std::array<int, kFigureNames.size()> counts = {};
  for (const Specimen& specimen : specimens) {
    const Figures figures = ErrorsOf(specimen, timing);
    for (size_t index = 0; index < figures.size(); ++index) {
      if (const std::optional<double> figure = figures[index])
        means[index] = means[index].value_or(0) + (*figure - means[index].value_or(0)) / ++counts[index];
    }
  }
  return means;
}

// One parameter at a time, in steps that shrink. No value moves by more than a factor of about four.
std::vector<std::string> Fit(const std::vector<Specimen>& specimens, Timing& timing) {
  const Timing before = timing;
  double loss = Loss(specimens, timing);
  // In a tiled kernel, slow DRAM cannot be told from few hits.
  const bool streams = std::ranges::any_of(
      specimens, [](const Specimen& one) { return !one.program->traits.HasAny({Trait::kMfma, Trait::kWmma}); });
  // A step must earn the right to move a parameter. Once one has moved, any gain refines it.
  const auto try_step = [&](const Knob& knob, double step) {
    const double value = ParameterOf(timing, knob.name);
    Timing trial = timing;
    SetParameter(trial, knob.name, knob.name.ends_with("_percent") ? value + 50 * step : value * std::exp(step));
    const double other = Loss(specimens, trial);
    if (other >= loss - (value == ParameterOf(before, knob.name) ? knob.least_gain : 0)) return false;
    loss = other;
    timing = trial;
    return true;
  };
  for (const double step : {0.6, 0.4, 0.2, 0.1, 0.05, 0.025}) {
    for (const Knob& knob : kKnobs) {
      if (knob.name == "dram_bytes_per_cycle" && !streams) continue;
      if (!try_step(knob, step)) try_step(knob, -step);
    }
  }
  std::vector<std::string> changed;
  for (const Knob& knob : kKnobs) {
    if (ParameterOf(timing, knob.name) != ParameterOf(before, knob.name)) changed.emplace_back(knob.name);
  }
  return changed;
}

}  // namespace wavecnt::inline traces
