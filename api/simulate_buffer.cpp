#include "api/simulate_buffer.h"

#include <algorithm>

#include "traces/replay.h"
#include "traces/stall_profile.h"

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

Timing TimingFor(const Program& program, std::optional<Buffer>& model) {
  Timing timing = BuiltInTiming(*program.target.gpu);
  try {
    if (model) ApplyModelFile(Decode(*model).text, timing);
  } catch (const std::invalid_argument& error) {
    throw InputError(model->path, 0, error.what());
  }
  return timing;
}

}  // namespace

absl::StatusOr<SimulateReport> SimulateBuffer(Buffer input, const InputOptions& options, SimulateRequest request) {
  return AsStatus(input.path, [&] {
    const Program program = std::move(ReadPrograms(input, options).front());
    if (request.replay) request.options.replay = ReadReplay(Decode(*request.replay), program);
    const std::vector<uint32_t> functions = FunctionsToRun(program, options, request.options);
    if (request.log_issues && functions.size() > 1)
      throw InputError(input.path, 0, "--issue-log needs one kernel; choose it with --kernel");
    IssueLog log(program, request.options.replay);
    const Simulator simulator(program, TimingFor(program, request.model), std::move(request.options));
    SimulateReport report;
    for (const uint32_t index : functions) {
      StallProfile profile(program);
      std::vector<Listener*> listeners = {&profile};
      if (request.log_issues) listeners.push_back(&log);
      const RunSummary summary = simulator.Run(program.functions[index], listeners);
      report.kernels.push_back(profile.Report(program.functions[index], simulator.loops(), summary));
    }
    report.issue_log = log.Csv();
    report.notes = program.notes;
    return report;
  });
}

}  // namespace wavecnt
