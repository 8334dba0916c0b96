#include "api/simulate_buffer.h"

#include <algorithm>

#include "traces/replay.h"
#include "traces/stall_profile.h"
#include "traces/timeline_recorder.h"

namespace wavecnt {
namespace {

bool Contains(const Function& function, uint32_t instruction) {
  return std::ranges::any_of(function.blocks, [&](const Block& block) { return block.Contains(instruction); });
}

std::vector<uint32_t> FunctionsToRun(const Program& program, const InputOptions& options,
                                     const SimulationOptions& run) {
  std::vector<uint32_t> functions = RequireFunctions(program, options);
  if (!run.replay.empty()) {
    const auto found = std::ranges::find_if(functions, [&](uint32_t index) {
      return Contains(program.functions[index], run.replay.front().instructions.front());
    });
    return {found == functions.end() ? functions.front() : *found};
  }
  const auto is_callable = [&](uint32_t index) { return program.functions[index].callable; };
  if (!options.kernels && !std::ranges::all_of(functions, is_callable)) std::erase_if(functions, is_callable);
  return functions;
}

Timing TimingFor(const Program& program, const std::optional<Buffer>& model) {
  Timing timing = BuiltInTiming(*program.target.gpu);
  try {
    if (model) ApplyModelFile(Decode(*model).text, timing);
  } catch (const std::invalid_argument& error) {
    throw InputError(model->path, 0, error.what());
  }
  return timing;
}

// `all_kernels` counts those of every program in the input.
void RunKernels(const Program& program, const std::vector<uint32_t>& functions, const SimulateRequest& request,
                size_t all_kernels, SimulateReport& report) {
  IssueLog log(program, request.options.replay);
  const Simulator simulator(program, TimingFor(program, request.model), request.options);
  for (const uint32_t index : functions) {
    StallProfile profile(program);
    TimelineRecorder recorder(program, all_kernels);
    std::vector<Listener*> listeners = {&profile};
    if (request.log_issues) listeners.push_back(&log);
    if (request.with_timeline) listeners.push_back(&recorder);
    const RunSummary summary = simulator.Run(program.functions[index], listeners);
    KernelReport& kernel =
        report.kernels.emplace_back(profile.Report(program.functions[index], simulator.loops(), summary));
    if (request.with_timeline) kernel.timeline = std::move(recorder).Finish(kernel);
    for (const std::string& note : kernel.timeline.notes) report.notes.push_back(Demangled(kernel.name) + ": " + note);
  }
  report.issue_log = log.Csv();
}

}  // namespace

absl::StatusOr<SimulateReport> SimulateBuffer(Buffer input, const InputOptions& options, SimulateRequest request) {
  return AsStatus(input.path, [&] {
    std::vector<Program> programs = ReadPrograms(input, options);
    if (request.replay) request.options.replay = ReadReplay(Decode(*request.replay), programs.front());
    size_t all_kernels = 0;
    for (const Program& program : programs) all_kernels += FunctionsToRun(program, options, request.options).size();
    if (request.log_issues && all_kernels > 1)
      throw InputError(input.path, 0, "--issue-log needs one kernel; choose it with --kernel");
    SimulateReport report;
    for (Program& program : programs) {
      report.notes.insert(report.notes.end(), program.notes.begin(), program.notes.end());
      const std::vector<uint32_t> functions = FunctionsToRun(program, options, request.options);
      RunKernels(program, functions, request, all_kernels, report);
      if (!request.with_listing) continue;
      report.listings.push_back(MakeListing(program, RequireFunctions(program, options)));
      report.listings.back().kernels = functions.size();
    }
    return report;
  });
}

}  // namespace wavecnt
