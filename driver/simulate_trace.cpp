#include "driver/simulate_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "driver/device_choice.h"
#include "driver/report_parts.h"
#include "driver/traced_program.h"
#include "reports/stall_profile.h"
#include "reports/timeline_recorder.h"
#include "support/scan.h"
#include "traces/replay.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostGaps = 4;

// Passes on only the waves that were traced, so that both columns are sums over the same ones.
class OnlyTraced : public Listener {
 public:
  OnlyTraced(const EngineTrace& engine, Listener& next) : engine_(engine), next_(next) {}

  void OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle length) override {
    if (IsTraced(wave)) next_.OnIssue(wave, instruction, cycle, length);
    cycles_ += IsTraced(wave) ? length : 0;
  }
  void OnStall(uint32_t wave, uint32_t instruction, Cycle begin, const Delayed& stall) override {
    if (IsTraced(wave)) next_.OnStall(wave, instruction, begin, stall);
    cycles_ += IsTraced(wave) ? stall.until - begin : 0;
  }
  void OnBankConflicts(uint32_t wave, uint32_t instruction, Cycle cycles, BankCollision worst) override {
    if (IsTraced(wave)) next_.OnBankConflicts(wave, instruction, cycles, worst);
  }
  void OnStale(uint32_t wave, const StaleAccess& access) override {
    if (IsTraced(wave)) next_.OnStale(wave, access);
  }
  bool WantsOperations() const override { return next_.WantsOperations(); }
  void OnOperation(uint32_t wave, Counter counter, Cycle begin, Cycle done) override {
    if (IsTraced(wave)) next_.OnOperation(wave, counter, begin, done);
  }

  Cycle wave_cycles() const { return cycles_; }

 private:
  bool IsTraced(uint32_t wave) const { return !engine_.waves[wave].records.empty(); }

  const EngineTrace& engine_;
  Listener& next_;
  Cycle cycles_ = 0;
};

std::optional<Origin> OriginIn(const std::string& source) {
  const size_t colon = source.rfind(':');
  const std::optional<int64_t> line =
      colon == std::string::npos ? std::nullopt : ParseInteger(source.substr(colon + 1));
  if (!line || *line < 1 || *line > UINT32_MAX) return std::nullopt;
  return Origin{{source.substr(0, colon), static_cast<uint32_t>(*line)}};
}

void AddMeasurements(const ThreadTrace& trace, const EngineTrace& engine, const TracedProgram& traced,
                     const SimulationOptions& run, KernelReport& kernel) {
  MeasuredReport& measured = kernel.measured.emplace();
  measured.clock_mhz = engine.clock_mhz;
  measured.engine = engine.engine;
  measured.workgroups = static_cast<int>(run.replay.back().workgroup.value_or(0)) + 1;
  std::map<uint32_t, Cycle> stalls;  // By row.
  for (const TracedWave& wave : engine.waves) {
    measured.cycles = std::max(measured.cycles, wave.end - engine.waves.front().begin);
    if (!wave.records.empty()) measured.wave_cycles += wave.end - wave.records.front().issue;
    for (const TraceRecord& record : wave.records) stalls[record.row] += record.stalled;
  }
  for (LineReport& line : kernel.lines) line.measured_stall_cycles = 0;
  for (const auto& [row, cycles] : stalls) {
    measured.stall_cycles += cycles;
    const Place place = PlaceOf(traced.program, traced.instructions[row]);
    const auto line = std::ranges::lower_bound(kernel.lines, place, {}, &LineReport::place);
    if (line == kernel.lines.end() || line->place != place) continue;  // The run was stopped before it.
    line->measured_stall_cycles = line->measured_stall_cycles.value_or(0) + cycles;
    if (traced.program.is_binary()) continue;
    line->traced_address = trace.rows()[row].address;
    line->origin = OriginIn(trace.rows()[row].source);
  }
}

// A full trace buffer loses records, and leaves files that are sound otherwise.
void WarnOfGaps(const Program& program, const std::vector<ReplayedWave>& replay, std::vector<RunWarning>& warnings) {
  std::map<uint32_t, const char*> gaps;
  for (const ReplayedWave& wave : replay) {
    const std::vector<uint32_t>& path = wave.instructions;
    for (size_t step = 1; step < path.size(); ++step) {
      if (program.op(path[step - 1]).flow == Flow::kNext && path[step] != path[step - 1] + 1)
        gaps[path[step - 1]] =
            "the trace is incomplete: a wave's records skip from here, so its times are not to be trusted";
    }
    if (program.op(path.back()).flow != Flow::kEnd)
      gaps[path.back()] = "the trace is incomplete: a wave's records stop here, before its end";
  }
  for (const auto& [at, message] : gaps | std::views::take(kMostGaps)) warnings.push_back({at, message});
}

SimulateReport Replay(const std::string& folder, const Options& options) {
  const SimulationOptions& asked = options.run;
  for (const auto& [name, is_given] :
       {std::pair("--grid", asked.grid.has_value()), std::pair("--replay", options.replay.has_value()),
        std::pair("--waves", asked.waves.has_value()), std::pair("--simds", asked.simds.has_value())}) {
    if (is_given)
      throw InputError(folder, 0, fmt::format("a trace has its own waves, so {} does not apply to it", name));
  }
  const ThreadTrace trace(folder, options.read.on_include);
  const EngineTrace engine = trace.Read(options.engine.value_or(trace.engines().front()));
  const TracedProgram traced = LoadTracedProgram(trace, engine, options);
  const Program& program = traced.program;
  const Function& function = program.functions[traced.function];
  if (options.kernels && std::ranges::count(RequireFunctions(program, options), traced.function) == 0)
    throw NoFunction(folder, options);
  const SimulationOptions run = traced.OptionsFor(trace, engine, options.run);

  StallProfile profile(program);
  TimelineRecorder recorder(program, 1);
  IssueLog log(program, run.replay);
  OnlyTraced profiled(engine, profile);
  OnlyTraced recorded(engine, recorder);
  std::vector<Listener*> listeners = {&profiled};
  const bool with_timeline = options.format == "html" || options.format == "perfetto";
  if (with_timeline) listeners.push_back(&recorded);
  if (options.logs_issues) listeners.push_back(&log);
  const Simulator simulator(program, TimingFor(program, options), run);
  RunSummary summary = simulator.Run(function, listeners);
  summary.wave_cycles = profiled.wave_cycles();
  summary.assumptions.insert(summary.assumptions.begin(), traced.assumptions.begin(), traced.assumptions.end());
  if (engine.unmatched > 0)
    summary.assumptions.push_back(
        fmt::format("waves whose records rocprofv3 did not match to the code ({}) are left out, as if not traced",
                    engine.unmatched));
  if (const auto others =
          std::ranges::count_if(engine.waves, [](const TracedWave& wave) { return wave.records.empty(); });
      others > 0)
    summary.assumptions.push_back(
        fmt::format("waves that were not traced ({}) take the first one's path, and are left out of the sums", others));
  const size_t sound = summary.warnings.size();
  WarnOfGaps(program, run.replay, summary.warnings);
  const bool has_gaps = summary.warnings.size() > sound;

  SimulateReport report;
  KernelReport& kernel = report.kernels.emplace_back(profile.Report(function, simulator.loops(), summary));
  if (has_gaps) kernel.stale.clear();  // The missing records may have been waits.
  AddMeasurements(trace, engine, traced, run, kernel);
  if (with_timeline) kernel.timeline = std::move(recorder).Finish(kernel);
  if (options.keeps_outlines) AddOutline(program, function, simulator.loops(), kernel);
  report.issue_log = log.Csv();
  if (options.format == "html") AddCodeView(program, {traced.function}, {traced.function}, options.threads, report);
  AddTimelineNotes(report);
  return report;
}

}  // namespace

absl::StatusOr<SimulateReport> SimulateTrace(const std::string& folder, const Options& options) {
  return AsStatus(folder, [&] { return Replay(folder, options); });
}

}  // namespace wavecnt::inline driver
