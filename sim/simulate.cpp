#include "sim/simulate.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/arguments.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "sim/compute_unit.h"
#include "sim/paths/guesses.h"
#include "sim/unused_settings.h"
#include "sim/whole_launch.h"
#include "support/scan.h"

namespace wavecnt::inline sim {
namespace {

// A replay has no arguments, and a row of a matrix is longer than a cache line.
constexpr uint32_t kGuessedStride = 4096 + 128;

constexpr double kAllBandwidth = 1024;

std::array<double, kPipeCount> Utilisation(const ComputeUnit::Outcome& outcome, int simds, const Timing& timing) {
  std::array<double, kPipeCount> shares = {};
  const int64_t shared_pipes = (simds + timing.simds_per_memory_pipe - 1) / timing.simds_per_memory_pipe;
  for (size_t pipe = 0; pipe < kPipeCount && outcome.cycles > 0; ++pipe) {
    const int64_t copies = pipe < Index(Pipe::kLds) ? simds : pipe < Index(Pipe::kL2) ? shared_pipes : 1;
    shares[pipe] =
        std::min(1.0, static_cast<double>(outcome.busy[pipe]) / static_cast<double>(copies * outcome.cycles));
  }
  return shares;
}

std::string DescribeStop(const Program& program, const Loops& loops, std::string_view limit, uint32_t at) {
  const uint32_t loop = loops.Innermost(at);
  const char* preposition = program.is_binary() ? "at" : "on";
  if (loop == kNowhere) return fmt::format("stopped at {}, {} {}", limit, preposition, PlaceName(program, at));
  const std::string label = JumpName(program, loops[loop].header);
  const std::string place = PlaceName(program, loops[loop].header);
  return fmt::format("stopped at {}, in the loop {}{} {}", limit, label == place ? "" : label + " ", preposition,
                     place);
}

// Whether loaded data may decide a branch or an address. A load that no wave has come to may read anything, and a loop
// with a trip count does not show what its exit tests.
bool MayBeSteeredByData(const PathContext& paths) {
  for (const Block& block : paths.function.blocks) {
    const uint32_t loop = paths.loops.Innermost(block.begin);
    if (loop != kNowhere && paths.inputs.trips[loop]) return true;
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = paths.program.op(at);
      const bool loads = op.IsMemory() && !op.Find(Role::kDestination).empty();
      if (op.IsCall() || (loads && paths.runner->Runs(at) && !paths.assumptions.IsOwnLoad(at))) return true;
    }
  }
  return false;
}

// What is taken of the rest of the GPU before a grid has been looked at.
Surroundings FirstSurroundings(const Program& program, const Function& function, const Timing& timing,
                               const SimulationOptions& options, const Launch& launch) {
  Surroundings surroundings;
  if (options.is_warm && !options.grid) surroundings.warm_level = MemoryLevel::kL2;
  surroundings.is_tiled = program.HasOperation(function, [](const Operation& op) { return op.IsMatrix(); });
  // A unit with slots to spare is taken to be in a GPU that has little to do, unless its tiles are why.
  const bool is_sparse = !options.replay.empty() ? std::ssize(launch.waves) <= timing.wave_slots * timing.simds
                                                 : !function.descriptor && !options.waves;
  const bool is_alone = !options.grid && is_sparse && !surroundings.is_tiled;
  if (is_alone) surroundings.bandwidth = kAllBandwidth;
  if (const Device* device = options.device != nullptr ? options.device : UsualDevice(*program.target.gpu)) {
    const auto units = static_cast<double>(UnitsOnDie(*device));
    surroundings.crowd = {.die_units = units, .usual = is_alone ? 1 : units};
  }
  return surroundings;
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
  options.replays_addresses = false;
  for (uint32_t wave = 0; wave < waves; ++wave) options.replay.push_back({.id = wave, .instructions = path});
  const Loops loops(program);
  const Inputs inputs;
  Assumptions assumptions(program);
  const Launch launch = PlanLaunch(program, function, nullptr, timing, options);
  return ComputeUnit({{program, function, loops, inputs, assumptions}, timing, options}, launch)
      .Run(options.max_instructions)
      .cycles;
}

Simulator::Simulator(const Program& program, Timing timing, SimulationOptions options)
    : program_(program),
      timing_(std::move(timing)),
      options_(std::move(options)),
      loops_(program),
      trips_(loops_.all().size()) {
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    if (!program.annotation(at).trip) continue;
    if (loops_.Innermost(at) == kNowhere)
      throw program.sources->Error(program.instructions[at].location, "trip= is not in a loop");
    trips_[loops_.Innermost(at)] = program.annotation(at).trip;
  }
  for (const TripCount& trip : options_.trips) {
    const std::vector<uint32_t> named =
        trip.header == kNowhere ? LoopsNamed(program, loops_, trip.label) : std::vector{loops_.Innermost(trip.header)};
    if (named.empty()) {
      throw InputError(
          program.path(), 0,
          fmt::format("--trip: no loop has the label {}'{}'", program.is_binary() ? "or address " : "", trip.label));
    }
    for (const uint32_t loop : named) trips_[loop] = trip.count;
  }
}

// The flags come first, then arg.NAME=, then what assume= says that an argument is.
ArgumentBytes Simulator::ArgumentsOf(const Function& function, const KernelMetadata* metadata) const {
  std::vector<ArgumentSetting> arguments = options_.arguments;
  for (const ArgumentSetting& setting : program_.EntryAnnotation(function.entry()).arguments) {
    if (std::ranges::count(arguments, setting.name, &ArgumentSetting::name) == 0) arguments.push_back(setting);
  }
  for (const ArgumentSetting& setting : arguments) {
    if (const std::optional<ArgumentMisfit> misfit = MisfitOf(setting, function.name, metadata))
      throw InputError(program_.path(), program_.line(function.entry()), misfit->message);
  }
  ArgumentBytes bytes;
  PlaceArguments(arguments, metadata, bytes);
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      for (const Fact& fact : program_.annotation(at).facts) {
        for (uint32_t byte = 0; fact.registers.empty() && fact.relation == ScalarFunction::kEqual && byte < 4; ++byte)
          bytes.try_emplace(fact.argument_offset + byte, static_cast<uint8_t>(fact.value >> 8 * byte));
      }
    }
  }
  return bytes;
}

RunSummary Simulator::Run(const Function& function, const std::vector<Listener*>& listeners) const {
  const KernelMetadata* metadata = MetadataOf(program_, function);
  const bool replays = !options_.replay.empty();
  const Launch launch = PlanLaunch(program_, function, metadata, timing_, options_);
  const Dispatch dispatch = Dispatch::OfRun(program_, function, metadata,
                                            {launch.shape, options_.grid, ArgumentsOf(function, metadata),
                                             static_cast<uint32_t>(launch.dynamic_lds_bytes.value_or(0))});
  const bool has_data = options_.data.is_given();
  Inputs inputs = {.trips = trips_, .registers = options_.registers, .data = options_.data};
  Assumptions assumptions(program_);
  RunContext context = {{program_, function, loops_, inputs, assumptions}, timing_, options_, listeners};
  context.surroundings = FirstSurroundings(program_, function, timing_, options_, launch);
  std::optional<StepTable> steps;
  std::optional<Runner> runner;
  std::optional<Accesses> accesses;
  std::optional<QuietSteps> quiet_steps;
  if (!replays || options_.replays_addresses) {
    const auto is_given = [&](uint32_t at) {
      const uint32_t loop = loops_.ExitAt(at).loop;
      return replays || (loop != kNowhere && trips_[loop] && !program_.annotation(at).taken);
    };
    context.paths.runner = &runner.emplace(steps.emplace(program_, function, is_given), dispatch);
    context.paths.accesses = &accesses.emplace(program_, function, timing_, *runner, options_.what_if);
    context.paths.quiet_steps = &quiet_steps.emplace(program_, function, loops_, *runner);
    if (replays) runner->values().GuessStrides(kGuessedStride);
    if (!replays && !has_data) inputs.guessed_ways = GuessBranches(context.paths);
  }

  RunSummary summary = {.simds = launch.simds,
                        .occupancy = launch.occupancy,
                        .launch = {},
                        .assumptions = launch.assumptions,
                        .warnings = {},
                        .stopped = {}};
  ComputeUnit::Outcome outcome;
  if (options_.grid) {
    TimedLaunch timed = TimeLaunch(context, launch);
    outcome = std::move(timed.outcome);
    if (outcome.stopped_at == kNowhere) summary.launch = std::move(timed.summary);
    std::ranges::move(timed.assumptions, std::back_inserter(summary.assumptions));
  } else {
    if (options_.is_warm)
      summary.assumptions.emplace_back("all that the kernel reads is in L2; give --grid to see whether it fits");
    outcome = ComputeUnit(context, launch).Run(options_.max_instructions);
  }
  summary.cycles = outcome.cycles;
  summary.wave_cycles = outcome.wave_cycles;
  summary.waves = options_.grid ? outcome.waves : static_cast<int>(launch.waves.size());
  summary.simds = std::min(summary.simds, summary.waves);
  summary.utilisation = Utilisation(outcome, summary.simds, timing_);
  if (std::ranges::count(timing_.checked_on, program_.target.gpu->name) == 0) {
    summary.assumptions.insert(
        summary.assumptions.begin(),
        fmt::format("the timing of {} has never been checked against hardware", program_.target.gpu->name));
  }
  std::ranges::move(assumptions.Sentences(loops_, replays), std::back_inserter(summary.assumptions));
  summary.met_unchecked = assumptions.MetUnchecked();
  summary.is_steered_by_data = runner && MayBeSteeredByData(context.paths);
  if (outcome.stopped_at != kNowhere) {
    const std::string limit =
        fmt::format("the limit of {} instructions (--max-instructions)", options_.max_instructions);
    summary.stopped = DescribeStop(program_, loops_, limit, outcome.stopped_at);
  } else {
    summary.warnings = UnusedSettings(context.paths);
  }
  return summary;
}

}  // namespace wavecnt::inline sim
