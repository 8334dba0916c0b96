#include "driver/calibrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "driver/device_choice.h"
#include "driver/traced_program.h"
#include "reports/calibration_formats.h"
#include "traces/calibration.h"

namespace wavecnt::inline driver {
namespace {

// Of each unit. The fit replays them about a hundred times.
constexpr size_t kMostRecords = 100'000;
constexpr size_t kMostEngines = 4;

void KeepStart(EngineTrace& engine) {
  std::vector<Cycle> times;
  for (const TracedWave& wave : engine.waves) {
    for (const TraceRecord& record : wave.records) times.push_back(record.issue);
  }
  if (times.size() <= kMostRecords) return;
  std::ranges::nth_element(times, times.begin() + kMostRecords);
  const Cycle end = times[kMostRecords];
  for (TracedWave& wave : engine.waves)
    std::erase_if(wave.records, [&](const TraceRecord& record) { return record.issue > end; });
  std::erase_if(engine.waves, [&](const TracedWave& wave) { return wave.begin > end; });
}

struct Split {
  std::vector<Specimen> fitted;
  std::vector<Specimen> checked;
  std::string checked_name;
};

// The part that is kept back is as unlike the rest as the traces allow: other kernels, other units, or later code.
Split SplitUp(std::vector<std::vector<Specimen>> by_folder, const std::vector<std::string>& folders) {
  Split split;
  std::vector<std::string> names;
  if (by_folder.size() > 1) {
    for (size_t index = 0; index < by_folder.size(); ++index) {
      const bool is_checked = (by_folder.size() - 1 - index) % 3 == 0 && index > 0;
      std::ranges::move(by_folder[index], std::back_inserter(is_checked ? split.checked : split.fitted));
      if (is_checked) names.push_back(folders[index]);
    }
  } else if (std::vector<Specimen>& units = by_folder.front(); units.size() > 1) {
    for (size_t index = 0; index < units.size(); ++index) {
      if (index % 2 == 1) names.push_back(fmt::format("shader engine {}", units[index].trace.engine));
      (index % 2 == 1 ? split.checked : split.fitted).push_back(std::move(units[index]));
    }
  } else {
    split.fitted = split.checked = units;
    split.fitted.front().to = split.checked.front().from = 0.5;
    names.emplace_back("the second half of each wave");
  }
  split.checked_name = fmt::format("{}", fmt::join(names, ", "));
  return split;
}

Calibration Run(const std::vector<std::string>& folders, const Options& options) {
  std::deque<TracedProgram> programs;
  std::vector<std::vector<Specimen>> by_folder;
  for (const std::string& folder : folders) {
    const ThreadTrace trace(folder, options.read.on_include);
    std::vector<Specimen>& units = by_folder.emplace_back();
    for (const int number : trace.engines()) {
      if (units.size() == kMostEngines) break;
      EngineTrace engine = trace.Read(number);
      KeepStart(engine);
      if (units.empty()) programs.push_back(LoadTracedProgram(trace, engine, options));
      const TracedProgram& traced = programs.back();
      SimulationOptions run = traced.OptionsFor(trace, engine, options.run);
      units.push_back({&traced.program, &traced.program.functions[traced.function], std::move(engine), std::move(run)});
    }
    const std::string_view first = programs.front().program.target.gpu->name;
    if (const std::string_view own = programs.back().program.target.gpu->name; own != first)
      throw InputError(folder, 0,
                       fmt::format("is of {}, and {} is of {}; a model is for one GPU, which --mcpu can name", own,
                                   folders.front(), first));
  }
  const Split split = SplitUp(std::move(by_folder), folders);
  const Timing before = TimingFor(programs.front().program, options);
  Timing after = before;
  std::vector<std::string> names = Fit(split.fitted, after);

  // In a model file, vmem_default_latency also sets tiled_latency unless that is given too.
  if (std::ranges::count(names, "vmem_default_latency") > std::ranges::count(names, "tiled_latency"))
    names.emplace_back("tiled_latency");

  std::vector<double> clocks;
  for (const Specimen& specimen : split.fitted) {
    if (specimen.trace.clock_mhz) clocks.push_back(*specimen.trace.clock_mhz);
  }
  std::ranges::sort(clocks);
  if (!clocks.empty()) {
    SetParameter(after, "clock_mhz", clocks[clocks.size() / 2]);
    after.matrix_clock_drop = 0;  // The measured clock has fallen already.
    names.insert(names.end(), {"clock_mhz", "matrix_clock_drop"});
  }
  CalibrationReport report = {
      std::string(programs.front().program.target.gpu->name), split.checked_name, {}, {}, !clocks.empty()};
  for (const std::string& name : names)
    report.parameters.push_back({name, ParameterOf(before, name), ParameterOf(after, name)});
  const std::array errors = {ErrorsOf(split.checked, before), ErrorsOf(split.checked, after)};
  for (size_t index = 0; index < kFigureNames.size(); ++index) {
    if (errors[0][index])
      report.errors.push_back(
          {std::string(kFigureNames[index]), errors[0][index].value_or(0), errors[1][index].value_or(0)});
  }
  return {CalibrationModel(report, options.model ? Decode(*options.model).text : "{}"), CalibrationText(report)};
}

}  // namespace

absl::StatusOr<Calibration> Calibrate(const std::vector<std::string>& folders, const Options& options) {
  return AsStatus(folders.front(), [&] { return Run(folders, options); });
}

}  // namespace wavecnt::inline driver
