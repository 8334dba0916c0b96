#include "driver/run/run_plan.h"

#include <fmt/format.h>

#include <set>

#include "analysis/launch_shape.h"
#include "driver/run/made_up_data.h"
#include "driver/simulate_buffer.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostListedKernels = 8;

bool HasLaunchEntry(const Options& options, const std::string& kernel) {
  return std::ranges::any_of(options.launches,
                             [&](const LaunchEntry& entry) { return FunctionMatches(kernel, entry.pattern); });
}

// Only the programs of the kernels that may run are kept, since a library has thousands.
class KernelChoice {
 public:
  explicit KernelChoice(const Options& options) : options_(options) {}

  void Add(Program read) {
    const auto program = std::make_shared<const Program>(std::move(read));
    for (const uint32_t index : FunctionsToRun(*program, options_)) {
      const Function& function = program->functions[index];
      if (function.callable) continue;
      ++kernels_;
      names_.insert(Demangled(function.name));
      targets_.emplace(program->target.gpu->name);
      if (options_.launches.empty() ? chosen_.empty() : HasLaunchEntry(options_, function.name))
        chosen_.emplace_back(program, index);
    }
  }

  std::vector<std::pair<std::shared_ptr<const Program>, uint32_t>> Finish() && {
    if (kernels_ == 0) throw StatementError("has no kernel to run, only functions that a kernel calls");
    if (chosen_.empty())
      throw StatementError("--launches has no entry for any of its kernels, which are " + Listed(names_));
    if (kernels_ == 1 || !options_.launches.empty()) return std::move(chosen_);
    if (names_.size() > 1) {
      throw StatementError(fmt::format("has {} kernels{}; choose one with --kernel: {}", names_.size(),
                                       options_.kernels ? " that match" : "", Listed(names_)));
    }
    if (targets_.size() > 1)
      throw StatementError("has that kernel for several GPUs; choose one with --mcpu: " + Listed(targets_));
    throw StatementError(
        fmt::format("has {} kernels named {} for {}; choose one with --mcpu, as gfx90a:xnack+, or give its own object",
                    kernels_, *names_.begin(), *targets_.begin()));
  }

 private:
  static std::string Listed(const std::set<std::string>& names) {
    const auto end = std::next(names.begin(), static_cast<ptrdiff_t>(std::min(names.size(), kMostListedKernels)));
    return fmt::format("{}{}", fmt::join(names.begin(), end, ", "),
                       end == names.end() ? "" : ", and others that `wavecnt kernels` lists");
  }

  const Options& options_;
  size_t kernels_ = 0;
  std::set<std::string> names_;
  std::set<std::string> targets_;
  std::vector<std::pair<std::shared_ptr<const Program>, uint32_t>> chosen_;
};

void ChooseRunShape(const Program& program, const Function& kernel, const KernelMetadata* metadata,
                    const Options& options, ExecutionReport& report) {
  const std::optional<WorkgroupShape> required = metadata == nullptr ? std::nullopt : metadata->required_shape;
  const std::optional<WorkgroupShape>& given = options.run.shape;
  if (given && required && *given != *required) {
    throw StatementError(fmt::format("{} requires workgroups of {}, and --workgroup-size gives {}", report.kernel,
                                     fmt::join(*required, ","), fmt::join(*given, ",")));
  }
  const int most = metadata == nullptr ? 0 : metadata->workgroup_size;
  if (given && most > 0 && options.run.workgroup_size > most) {
    throw StatementError(fmt::format("{} allows workgroups of at most {} threads, and --workgroup-size gives {}",
                                     report.kernel, most, options.run.workgroup_size.value_or(0)));
  }
  const ChosenShape chosen = ChooseShape(program, kernel, metadata, {given});
  if (chosen.source == ShapeSource::kGuessed) {
    throw StatementError(fmt::format(
        "{} does not state the shape of its workgroups; give --workgroup-size, as 256 or 16,16", report.kernel));
  }
  if (chosen.source == ShapeSource::kLargest)
    report.defaults.emplace_back("no --workgroup-size, and so the most threads that the metadata allows");
  report.shape = chosen.shape;
}

void DescribeLaunch(PlannedRun& run) {
  const Function& kernel = run.program->functions[run.function];
  const KernelMetadata* metadata = MetadataOf(*run.program, kernel);
  const SimulationOptions& options = run.options.run;
  ExecutionReport& report = run.report;
  report.kernel = Demangled(kernel.name);
  report.grid = options.grid.value_or(GridPoint{1, 1, 1});
  if (!options.grid) report.defaults.emplace_back("no --grid, and so one workgroup");
  ChooseRunShape(*run.program, kernel, metadata, run.options, report);
  const int stored_lds = metadata == nullptr ? 0 : metadata->dynamic_lds_bytes.value_or(0);
  report.dynamic_lds_bytes = static_cast<uint32_t>(options.dynamic_lds_bytes.value_or(stored_lds));
  report.schedule = options.worst_case ? "worst-case" : options.seed ? "seeded" : "plain";
  report.seed = options.seed;
  report.is_checked = !(run.options.RulesToRun() - Rules{Rule::kUnchecked}).rules.empty();
}

void BindPlannedRun(PlannedRun& run) {
  const KernelSignature signature(*run.program, run.program->functions[run.function]);
  run.arguments = signature.Bind(run.options.run.arguments, run.options.data.buffers);
  for (const KernelParameter& parameter : run.arguments.missing)
    (parameter.is_pointer() ? run.report.null_pointers : run.report.zero_arguments).push_back(parameter.key);
  std::vector<GivenBuffer>& buffers = run.arguments.buffers;
  const auto is_made_up = [](const GivenBuffer& buffer) {
    return ParseMadeUpSource(buffer.setting.source).has_value();
  };
  std::ranges::copy_if(buffers, std::back_inserter(run.made_up_buffers), is_made_up);
  std::erase_if(buffers, is_made_up);
  if (!run.made_up_buffers.empty() && (run.options.run.worst_case || run.options.run.seed))
    run.report.defaults.emplace_back("made-up memory has no size, and is not compared between schedules");
  for (const SaveSetting& save : run.options.data.saves) {
    const std::string option = fmt::format("--save {}={}", save.name, save.path);
    const auto found = std::ranges::find(buffers, signature.OffsetOf(save.name, option),
                                         [](const GivenBuffer& buffer) { return buffer.pointer.offset; });
    if (found == buffers.end()) {
      throw StatementError(
          fmt::format("{}: that argument has no memory of a known size; give it some, as --buffer {}=zeros:BYTES does",
                      option, save.name));
    }
    run.saves.push_back({static_cast<size_t>(found - buffers.begin()), save.path});
  }
}

}  // namespace

absl::StatusOr<std::vector<PlannedRun>> PlanRuns(const Buffer& input, Options options) {
  return AsStatus(input.path, [&] {
    options.read.is_to_run = true;
    KernelChoice choice(options);
    ForEachProgram(input, options, [&](Program program) { choice.Add(std::move(program)); });
    std::vector<PlannedRun> runs;
    for (const auto& [program, function] : std::move(choice).Finish()) {
      PlannedRun& run = runs.emplace_back();
      run.program = program;
      run.function = function;
      run.options = options.ForKernel(program->functions[function].name);
      DescribeLaunch(run);
      BindPlannedRun(run);
    }
    return runs;
  });
}

}  // namespace wavecnt::inline driver
