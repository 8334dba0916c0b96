#include "driver/simulate_kernel.h"

#include "driver/advice/advise.h"
#include "driver/gates.h"
#include "driver/report_parts.h"
#include "driver/run/timed_data.h"
#include "reports/stall_profile.h"
#include "reports/timeline_recorder.h"
#include "sim/sharing_memo.h"
#include "traces/replay.h"

namespace wavecnt::inline driver {
namespace {

class KernelSimulation {
 public:
  KernelSimulation(const Program& program, uint32_t index, Simulator& simulator, const Options& options,
                   size_t all_kernels)
      : program_(program),
        index_(index),
        function_(program.functions[index]),
        simulator_(simulator),
        options_(options),
        all_kernels_(all_kernels) {}

  SimulatedKernel Run() {
    if (options_.data.buffers.empty() || !options_.run.replay.empty()) return RunOn(nullptr);
    GivenArguments given;
    try {
      given = BindForTiming(program_, function_, options_);
    } catch (const StatementError& misfit) {
      return WithoutData({function_.entry(), misfit.what()});
    }
    if (given.buffers.empty()) return RunOn(nullptr);
    TimedData data(program_, function_, std::move(given), options_.max_memory);
    if (!IsSteeredByData()) return RunOn(nullptr);
    try {
      SimulatedKernel simulated = RunOn(&data.Record(simulator_.timing(), options_.run));
      simulated.report.assumptions.push_back(data.Sentence(options_.run));
      if (const std::optional<RunFault> overrun = data.overrun())
        simulated.report.warnings.push_back({PlaceOf(program_, overrun->instruction), overrun->message});
      return simulated;
    } catch (const UnfinishedRun& unfinished) {
      return WithoutData(unfinished);
    }
  }

 private:
  // A short look, which spares most GEMMs and streams the emulator.
  bool IsSteeredByData() {
    constexpr double kShareOfLook = 0.1;
    SimulationOptions look = options_.run;
    look.sample_share = kShareOfLook;
    look.seeks_rare_workgroups = false;
    simulator_.SetOptions(std::move(look));
    return simulator_.Run(function_, {}).is_steered_by_data;
  }

  SimulatedKernel WithoutData(const UnfinishedRun& why) {
    SimulatedKernel simulated = RunOn(nullptr);
    simulated.report.warnings.push_back(
        {PlaceOf(program_, why.instruction), "the buffers are not used: " + why.reason});
    simulated.report.assumptions.emplace_back("what the buffers hold is not known");
    return simulated;
  }

  SimulatedKernel RunOn(Recording* recording) {
    SharingMemo sharing_memo;
    SimulationOptions run = options_.run;
    run.sharing_memo = &sharing_memo;
    run.data.recording = recording;
    simulator_.SetOptions(run);
    const bool with_timeline = options_.format == "html" || options_.format == "perfetto";
    StallProfile profile(program_);
    IssueLog log(program_, options_.run.replay);
    TimelineRecorder timeline(program_, all_kernels_);
    AccessProfile accesses(program_);
    std::vector<Listener*> listeners = {&profile};
    if (options_.logs_issues) listeners.push_back(&log);
    if (with_timeline) listeners.push_back(&timeline);
    if (options_.gives_advice) listeners.push_back(&accesses);
    const RunSummary summary = simulator_.Run(function_, listeners);
    KernelReport kernel = profile.Report(function_, simulator_.loops(), summary);
    if (options_.gives_advice)
      Advise({program_, index_, simulator_, run, options_.assumes_plain, profile.Costs(), accesses, kernel}, kernel);
    kernel.failure = CyclesFailure(options_.limits, kernel);
    if (options_.keeps_outlines) AddOutline(program_, function_, simulator_.loops(), kernel);
    if (with_timeline) kernel.timeline = std::move(timeline).Finish(kernel);
    return {std::move(kernel), log.Csv()};
  }

  const Program& program_;
  uint32_t index_;
  const Function& function_;
  Simulator& simulator_;
  const Options& options_;
  size_t all_kernels_;
};

}  // namespace

SimulatedKernel SimulateKernel(const Program& program, uint32_t function, Simulator& simulator, const Options& options,
                               size_t all_kernels) {
  return KernelSimulation(program, function, simulator, options, all_kernels).Run();
}

}  // namespace wavecnt::inline driver
