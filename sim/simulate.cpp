#include "sim/simulate.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/arguments.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "sim/compute_unit.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

// Returns whether the argument was found.
std::string DescribeStop(const Program& program, const Loops& loops, std::string_view limit, uint32_t at) {
  const uint32_t loop = loops.Innermost(at);
  const char* preposition = program.is_binary() ? "at" : "on";
  if (loop == kNowhere) return fmt::format("stopped at {}, {} {}", limit, preposition, PlaceName(program, at));
  const std::string label = JumpName(program, loops[loop].header);
  const std::string place = PlaceName(program, loops[loop].header);
  return fmt::format("stopped at {}, in the loop {}{} {}", limit, label == place ? "" : label + " ", preposition,
                     place);
}

}  // namespace

std::vector<uint32_t> LoopsNamed(const Program& program, const Loops& loops, const std::string& name) {
  const auto label = std::ranges::find(program.labels, name, &Label::name);
  if (label != program.labels.end() && loops.Innermost(label->instruction) != kNowhere)
    return {loops.Innermost(label->instruction)};
  std::vector<uint32_t> found;
  for (uint32_t loop = 0; program.is_binary() && loop < loops.all().size(); ++loop) {
    if (PlaceName(program, loops[loop].header) == name) found.push_back(loop);
  }
  return found;
}

Cycle ReplayCycles(const Program& program, const Function& function, const Timing& timing,
                   const std::vector<uint32_t>& path, uint32_t waves) {
  if (path.empty()) return 0;
  SimulationOptions options;
  for (uint32_t wave = 0; wave < waves; ++wave) options.replay.push_back({.id = wave, .instructions = path});
  const Loops loops(program);
  const Inputs inputs;
  Assumptions assumptions(program);
  const std::vector<Listener*> listeners;
  return ComputeUnit({program, function, timing, options, loops, inputs, assumptions, listeners},
                     PlanLaunch(program, function, nullptr, timing, options))
      .Run()
      .cycles;
}

Simulator::Simulator(const Program& program, Timing timing, SimulationOptions options)
    : program_(program),
      timing_(std::move(timing)),
      options_(std::move(options)),
      loops_(program),
      metadata_(ReadKernelMetadata(program)),
      trips_(loops_.all().size()) {
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    if (!program.annotation(at).trip) continue;
    if (loops_.Innermost(at) == kNowhere)
      throw program.sources->Error(program.instructions[at].location, "trip= is not in a loop");
    trips_[loops_.Innermost(at)] = program.annotation(at).trip;
  }
  for (const TripCount& trip : options_.trips) {
    const std::vector<uint32_t> named = LoopsNamed(program, loops_, trip.label);
    if (named.empty()) {
      throw InputError(
          program.path(), 0,
          fmt::format("--trip: no loop has the label {}'{}'", program.is_binary() ? "or address " : "", trip.label));
    }
    for (const uint32_t loop : named) trips_[loop] = trip.count;
  }
}

RunSummary Simulator::Run(const Function& function, const std::vector<Listener*>& listeners) const {
  const auto found = std::ranges::find(metadata_, function.name, &KernelMetadata::name);
  const KernelMetadata* metadata = found == metadata_.end() ? nullptr : &*found;
  Inputs inputs = {trips_, options_.registers, {}};
  std::vector<ArgumentSetting> arguments = options_.arguments;
  for (const ArgumentSetting& setting : program_.EntryAnnotation(function.entry()).arguments) {
    if (std::ranges::count(arguments, setting.name, &ArgumentSetting::name) == 0) arguments.push_back(setting);
  }
  if (const std::optional<std::string> absent = PlaceArguments(arguments, metadata, inputs.argument_bytes)) {
    throw InputError(
        program_.path(), program_.line(function.entry()),
        fmt::format("{} has no argument '{}' in its metadata; give its byte offset, or choose a kernel with --kernel",
                    function.name, *absent));
  }

  const Launch launch = PlanLaunch(program_, function, metadata, timing_, options_);
  Assumptions assumptions(program_);
  ComputeUnit unit({program_, function, timing_, options_, loops_, inputs, assumptions, listeners}, launch);
  const ComputeUnit::Outcome outcome = unit.Run();

  RunSummary summary;
  summary.cycles = outcome.cycles;
  summary.wave_cycles = outcome.wave_cycles;
  summary.waves = static_cast<int>(launch.waves.size());
  summary.simds = launch.simds;
  const int64_t shared_pipes = (launch.simds + timing_.simds_per_memory_pipe - 1) / timing_.simds_per_memory_pipe;
  for (size_t pipe = 0; pipe < kPipeCount && outcome.cycles > 0; ++pipe) {
    const int64_t copies = pipe < Index(Pipe::kLds) ? launch.simds : shared_pipes;
    summary.utilisation[pipe] =
        std::min(1.0, static_cast<double>(outcome.busy[pipe]) / static_cast<double>(copies * outcome.cycles));
  }
  if (std::ranges::count(timing_.checked_on, program_.target.gpu->name) == 0) {
    summary.assumptions.push_back(
        fmt::format("the timing of {} has never been checked against hardware", program_.target.gpu->name));
  }
  if (!launch.explanation.empty()) summary.assumptions.push_back(launch.explanation);
  std::ranges::move(assumptions.Sentences(loops_), std::back_inserter(summary.assumptions));
  summary.met_unchecked = assumptions.MetUnchecked();
  if (outcome.stopped_at != kNowhere) {
    const std::string limit =
        fmt::format("the limit of {} instructions (--max-instructions)", options_.max_instructions);
    summary.stopped = DescribeStop(program_, loops_, limit, outcome.stopped_at);
  }
  return summary;
}

}  // namespace wavecnt
