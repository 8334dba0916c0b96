#include "api/wavecnt.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/pricing.h"
#include "traces/replay.h"
#include "traces/stall_profile.h"
#include "verifier/fix/optimize.h"

namespace wavecnt {
namespace {

template <typename Work>
auto AsStatus(const std::string& path, const Work& work) -> absl::StatusOr<decltype(work())> {
  try {
    return work();
  } catch (const InputError& error) {
    return absl::InvalidArgumentError(error.what());
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(InputError(path, 0, "there is not enough memory for this input").what());
  }
}

SourceFile Decode(Buffer& buffer) { return DecodeSource(buffer.path, std::move(buffer.bytes)); }

std::vector<uint32_t> RequireFunctions(const Program& program, const InputOptions& options) {
  std::vector<uint32_t> functions = program.FunctionsMatching(options.kernels.value_or("*"));
  if (!functions.empty()) return functions;
  throw InputError(
      program.path(), 0,
      options.kernels ? fmt::format("no function matches --kernel {}", *options.kernels) : "holds no function");
}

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

absl::StatusOr<Buffer> LoadBuffer(const std::string& path) {
  return AsStatus(path, [&] { return Buffer{path == "-" ? "<stdin>" : path, ReadFileBytes(path)}; });
}

absl::StatusOr<FileReport> VerifyBuffer(Buffer input, const InputOptions& options, Rules rules) {
  return AsStatus(input.path, [&] {
    Program program = ReadProgram(Decode(input), options.read);
    const std::vector<uint32_t> functions = program.FunctionsMatching(options.kernels.value_or("*"));
    std::vector<Finding> findings = Verify(program, functions, rules);
    PriceFindings(program, findings);
    return MakeFileReport(program, functions, findings);
  });
}

absl::StatusOr<FixReport> FixBuffer(Buffer input, const InputOptions& options, Rules rules) {
  return AsStatus(input.path, [&] {
    Program program = ReadProgram(Decode(input), options.read);
    RequireFunctions(program, options);
    const FixOptions fix_options = {options.read, options.kernels.value_or("*"), rules};
    FixReport report;
    Fixed fixed;
    if (kDefaultFixRules.HasAll(rules)) {
      fixed = FixWaits(std::move(program), fix_options);
    } else {
      Optimized optimized = Optimize(std::move(program), fix_options, SimulatedCycles);
      fixed = std::move(optimized.fixed);
      report.cycles = {optimized.cycles_before, optimized.cycles_after};
    }
    const SourceFile& file = fixed.program.sources.files.front();
    report.bytes = EncodeSource(file.text, file.encoding);
    report.edits = fixed.edits;
    report.remaining = MakeFileReport(fixed.program, RequireFunctions(fixed.program, options), fixed.remaining);
    report.refusals = fixed.refusals;
    return report;
  });
}

absl::StatusOr<SimulateReport> SimulateBuffer(Buffer input, const InputOptions& options, SimulateRequest request) {
  return AsStatus(input.path, [&] {
    const Program program = ReadProgram(Decode(input), options.read);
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
