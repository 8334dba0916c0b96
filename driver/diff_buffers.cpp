#include "driver/diff_buffers.h"

#include <fmt/core.h>

#include <set>

#include "analysis/call_trees.h"
#include "driver/changed_findings.h"
#include "driver/function_pairs.h"
#include "driver/gates.h"
#include "driver/launch_check.h"
#include "driver/paired_trips.h"
#include "driver/report_parts.h"
#include "driver/run/compare_results.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_trace.h"

namespace wavecnt::inline driver {
namespace {

bool HasSameRows(const Outline& a, const Outline& b) {
  const auto key = [](const OutlineRow& row) { return std::pair(row.shape, row.depth); };
  return std::ranges::equal(a, b, {}, key, key);
}

void AddGuesses(const KernelReport& run, std::vector<Assumed>& assumed) {
  for (const std::string& guess : run.assumptions) assumed.push_back({std::string(Assumed::kOfSimulator), guess});
}

class Differ {
 public:
  Differ(const KernelFiles& before, const KernelFiles& after, Options options, std::span<const KernelReport> old_runs)
      : before_(before),
        after_(after),
        old_runs_(old_runs),
        options_(std::move(options)),
        trips_(options_.run.trips),
        report_{before.path, after.path} {
    options_.format = "text";
    options_.keeps_outlines = true;
    options_.logs_issues = false;
    options_.read.is_to_run = true;
    AdoptLaunch(options_.run, options_.read.launch);
    paired_ = PairFunctions(before, after, options_);
  }

  DiffReport Run() && {
    for (const FunctionPair& pair : paired_.pairs) report_.functions.push_back(DiffOf(pair));
    comparer_.Finish();
    if (old_runs_.empty()) trips_.RequireAllUsed(report_.before_path);
    VoidTimesOfBrokenKernels();
    report_.notes = std::move(paired_.notes);
    report_.unread = std::move(paired_.unread);
    for (const std::string& reason : report_.unread)
      report_.notes.push_back(fmt::format("{}: note: not all is checked, since it {}", after_.path, reason));
    ApplyGates(options_, report_);
    return std::move(report_);
  }

 private:
  FunctionDiff DiffOf(const FunctionPair& pair) {
    FunctionDiff function = {pair.name, pair.target};
    function.is_run = (pair.before && pair.before->run) || (pair.after && pair.after->run);
    function.changed_settings = pair.changed_settings;
    if (!pair.after) {
      function.presence = FunctionDiff::Presence::kRemoved;
    } else if (!pair.before) {
      function.presence = FunctionDiff::Presence::kAdded;
      CheckAddedFunction({pair.after->program(), pair.after->index}, options_, function);
      TimeForLimit(*pair.after, function);
    } else if (!pair.is_passed_over) {
      CompareVersions(*pair.before, *pair.after, function);
      if (function.time && pair.has_other_run_annotations) {
        function.time->caveats.push_back(
            {"other annotations", "the two have different annotations, which steer the simulator and not a GPU"});
      }
    } else if (const std::optional<size_t> run = pair.before->run; run && !old_runs_.empty()) {
      const KernelReport& both = old_runs_[*run];
      AddTime(both, both, Alignment(both.outline, both.outline), *run, function);
    } else {
      TimeForLimit(*pair.after, function);
    }
    AddResults(pair, function);
    return function;
  }

  void AddResults(const FunctionPair& pair, FunctionDiff& function) {
    function.results = comparer_.Compare(
        pair, options_.launches.empty() || pair.is_passed_over ? options_ : options_.ForKernel(pair.name));
    if (function.time && function.results.casts_doubt())
      function.time->caveats.push_back(
          {function.has_other_results() ? "other results" : "results not compared", ResultsLine(function.results)});
  }

  void CompareVersions(const Side& before, const Side& after, FunctionDiff& function) {
    Outline own = OutlineOf(before.program(), before.function(), before.version->loops);
    Outline other = OutlineOf(after.program(), after.function(), after.version->loops);
    const Alignment alignment(own, other);
    CheckBothVersions({before.program(), before.index}, {after.program(), after.index}, alignment, options_, function);
    if (old_runs_.empty() ? function.is_run : before.run.has_value()) {
      RequireSameArguments(before, after);
      const size_t run = before.run.value_or(0);
      const KernelReport first =
          old_runs_.empty() ? RunOf(before_, before, function.name, trips_.Of(before)) : old_runs_[run];
      const KernelReport second = RunOf(after_, after, function.name, trips_.After(before, after));
      // The outline of a run also has what it has called.
      const bool has_callees = first.outline.size() != own.size() || second.outline.size() != other.size();
      AddTime(first, second, has_callees ? Alignment(first.outline, second.outline) : alignment, run, function);
    }
    function.has_other_instructions = !HasSameRows(own, other);
    std::vector<ComparedRow> rows = CompareRows(own, other, alignment);
    if (!function.has_other_instructions && std::ranges::none_of(rows, &ComparedRow::differs)) return;
    function.rows = std::move(rows);
    if (function.has_other_instructions) function.waits = alignment.changes();
    function.before = std::move(own);
    function.after = std::move(other);
  }

  // An --arg that fitted only one version would leave the other to guess its trip counts.
  void RequireSameArguments(const Side& before, const Side& after) const {
    const auto misfits_of = [&](const Side& side) {
      return MisfitsOf(options_.run.arguments, side.program(), side.function());
    };
    for (const auto& [lacking, other] : {std::pair(before, after), std::pair(after, before)}) {
      for (const ArgumentMisfit& misfit : misfits_of(lacking)) {
        if (std::ranges::count(misfits_of(other), misfit.name, &ArgumentMisfit::name) == 0)
          throw InputError(lacking.program().path(), 0, "--arg " + misfit.message);
      }
    }
  }

  // Both versions get the launch of one name.
  KernelReport RunOf(const KernelFiles& input, const Side& side, const std::string& name,
                     std::vector<TripCount> trips) const {
    if (input.is_trace()) return ValueOf(SimulateTrace(input.path, options_)).kernels.front();
    Options options = options_.ForKernel(name);
    options.run.trips = std::move(trips);
    return SimulateFunction(side.program(), side.index, options);
  }

  void AddTime(const KernelReport& before, const KernelReport& after, const Alignment& alignment, size_t run,
               FunctionDiff& function) {
    Comparison& time = function.time.emplace(Compare(before, after, alignment));
    time.kernel = run;
    AddGuesses(before, function.assumed_before);
    AddGuesses(after, function.assumed_after);
    report_.failures.push_back(CyclesFailure(options_.limits, after));
  }

  // --max-cycles holds for every kernel of the new version, whether or not there is anything to compare it with.
  void TimeForLimit(const Side& side, FunctionDiff& function) {
    if (!options_.limits.max_cycles || !side.run) return;
    Options options = options_;
    options.run.trips = trips_.Of(side);
    for (const ArgumentMisfit& misfit : MisfitsOf(options_.run.arguments, side.program(), side.function()))
      DropArgument(misfit.name, options.run.arguments);
    const KernelReport run = SimulateFunction(side.program(), side.index, options);
    function.new_cycles = run.whole_cycles();
    AddGuesses(run, function.assumed_after);
    report_.failures.push_back(CyclesFailure(options_.limits, run));
  }

  // A race or a missing nop leaves no mark on a run, and often shortens it.
  void VoidTimesOfBrokenKernels() {
    std::map<const Version*, std::set<uint32_t>> broken;
    for (size_t index = 0; index < paired_.pairs.size(); ++index) {
      const std::optional<Side>& side = paired_.pairs[index].after;
      if (side && report_.functions[index].has_new_error()) broken[side->version].insert(side->index);
    }
    for (size_t index = 0; index < paired_.pairs.size(); ++index) {
      const std::optional<Side>& side = paired_.pairs[index].after;
      std::optional<Comparison>& time = report_.functions[index].time;
      if (!side || !time || !time->fault.empty() || !broken.contains(side->version)) continue;
      const std::vector<std::vector<uint32_t>> trees = CallTrees(side->program(), {side->index});
      if (std::ranges::any_of(trees.front(), [&](uint32_t called) { return broken[side->version].contains(called); }))
        time->fault = "has a new error";
    }
  }

  const KernelFiles& before_;
  const KernelFiles& after_;
  std::span<const KernelReport> old_runs_;
  Options options_;
  PairedTrips trips_;
  DiffReport report_;
  PairedFunctions paired_;
  ResultComparer comparer_;
};

}  // namespace

absl::StatusOr<DiffReport> DiffFiles(const KernelFiles& before, const KernelFiles& after, Options options,
                                     std::span<const KernelReport> old_runs) {
  return AsStatus(after.path, [&] { return Differ(before, after, std::move(options), old_runs).Run(); });
}

absl::StatusOr<DiffReport> DiffBuffers(const Buffer& before, const Buffer& after, Options options) {
  return DiffFiles({before.path, {before}}, {after.path, {after}}, std::move(options), {});
}

Exit ExitFor(const DiffReport& report) {
  if (!report.failures.empty()) return Exit::kFault;
  Exit exit = report.unread.empty() ? Exit::kClean : Exit::kUnchecked;
  for (const FunctionDiff& function : report.functions) {
    const Exit own = ExitFor({function.new_findings}, report.fail_on);
    if (own != Exit::kClean && exit != Exit::kFault) exit = own;
  }
  return exit;
}

}  // namespace wavecnt::inline driver
