// A function's path is recorded once. Each finding's cure is then spliced into that path, as instructions that are
// added past the end of the program for the while, and the two paths are replayed.
#include "driver/pricing.h"

#include <algorithm>
#include <cmath>

#include "sim/simulate.h"

namespace wavecnt {
namespace {

constexpr uint64_t kLongestPath = 20'000;
constexpr uint64_t kLongestTrial = 20'000'000;
constexpr uint32_t kWavesForDelays = 4;  // A missing delay costs a wave nothing, and its neighbours their turn.

class PathRecorder : public Listener {
 public:
  void OnIssue(uint32_t /*wave*/, uint32_t instruction, Cycle /*cycle*/, Cycle /*length*/) override {
    path.push_back(instruction);
  }
  std::vector<uint32_t> path;
};

// What runs in place of each instruction.
using Splices = std::map<uint32_t, std::vector<uint32_t>>;

class Splicer {
 public:
  explicit Splicer(Program& program) : program_(program), size_(program.instructions.size()) {}
  Splicer(const Splicer&) = delete;
  Splicer& operator=(const Splicer&) = delete;
  ~Splicer() { program_.instructions.resize(size_); }

  Splices Cure(const Finding& finding) {
    Splices splices;
    if (const std::vector<DelayId>& ids = finding.repair.delays; !ids.empty()) {
      splices[finding.instruction] = {AddDelay(finding.instruction, {ids.front(), ids.back()}), finding.instruction};
    }
    for (const auto& [at, edited] : CombineEdits(program_, finding.edits)) {
      std::vector<uint32_t>& run = splices[at];
      if (!edited.before.empty()) run.push_back(AddWait(at, edited.before));
      if (!edited.removed)
        run.push_back(edited.waits ? AddWait(at, *edited.waits) : edited.delay ? AddDelay(at, *edited.delay) : at);
      if (!edited.after.empty()) run.push_back(AddWait(at, edited.after));
    }
    return splices;
  }

 private:
  uint32_t Add(uint32_t anchor, const Operation& op) {
    const Instruction like = program_.instructions[anchor];
    program_.instructions.push_back(
        {.op = program_.Add(op), .address = like.address, .location = like.location, .mode = like.mode});
    return static_cast<uint32_t>(program_.instructions.size()) - 1;
  }

  uint32_t AddWait(uint32_t anchor, const Waits& waits) {
    Operation op;
    op.unit = Unit::kControl;
    op.special = Special::kWait;
    op.waits = waits;
    return Add(anchor, op);
  }

  uint32_t AddDelay(uint32_t anchor, const Delay& delay) {
    Operation op;
    op.unit = Unit::kControl;
    op.special = Special::kDelay;
    op.immediate = EncodeDelay(delay);
    return Add(anchor, op);
  }

  Program& program_;
  size_t size_;
};

Cycle Replay(Simulator& simulator, const Function& function, const std::vector<uint32_t>& path, const Splices& splices,
             uint32_t waves) {
  std::vector<uint32_t> spliced;
  for (const uint32_t at : path) {
    const auto found = splices.find(at);
    if (found == splices.end()) {
      spliced.push_back(at);
    } else {
      spliced.insert(spliced.end(), found->second.begin(), found->second.end());
    }
  }
  if (spliced.empty()) return 0;
  SimulationOptions options;
  for (uint32_t wave = 0; wave < waves; ++wave) options.replay.push_back({.id = wave, .instructions = spliced});
  simulator.SetOptions(std::move(options));
  return simulator.Run(function, {}).cycles;
}

void Price(Program& program, std::vector<Finding>& findings) {
  std::map<uint32_t, std::vector<std::pair<Finding*, Splices>>> by_function;
  Splicer splicer(program);
  for (Finding& finding : findings) {
    if (finding.severity == Severity::kPerf)
      by_function[finding.function].emplace_back(&finding, splicer.Cure(finding));
  }
  if (by_function.empty()) return;
  SimulationOptions one_wave;
  one_wave.waves = one_wave.simds = 1;
  one_wave.max_instructions = kLongestPath;
  Simulator simulator(program, BuiltInTiming(*program.target.gpu), {});
  for (const auto& [index, cures] : by_function) {
    const Function& function = program.functions[index];
    PathRecorder recorder;
    simulator.SetOptions(one_wave);
    simulator.Run(function, {&recorder});
    std::map<uint32_t, Cycle> as_written;  // By the number of waves.
    for (const auto& [finding, splices] : cures) {
      const auto runs = std::ranges::count(recorder.path, finding->instruction);
      if (runs == 0) continue;
      const uint32_t waves = finding->rule == Rule::kMissingDelayAlu ? kWavesForDelays : 1;
      if (!as_written.contains(waves)) as_written[waves] = Replay(simulator, function, recorder.path, {}, waves);
      const Cycle saved =
          std::max<Cycle>(0, as_written[waves] - Replay(simulator, function, recorder.path, splices, waves));
      const bool in_loop = simulator.loops().Innermost(finding->instruction) != kNowhere;
      const double each = static_cast<double>(saved) / static_cast<double>(waves * (in_loop ? runs : 1));
      finding->cost = {std::round(10 * each) / 10, in_loop};
    }
  }
}

std::vector<int64_t> CyclesOf(const Program& program, const std::vector<uint32_t>& functions) {
  SimulationOptions options;
  options.max_instructions = kLongestTrial;
  const Simulator simulator(program, BuiltInTiming(*program.target.gpu), options);
  std::vector<int64_t> cycles;
  cycles.reserve(functions.size());
  for (const uint32_t function : functions) {
    const RunSummary summary = simulator.Run(program.functions[function], {});
    cycles.push_back(summary.stopped.empty() ? summary.cycles : 0);
  }
  return cycles;
}

}  // namespace

// An annotation that only the simulator can fault must not stop a check or a repair, so these two go without.

void PriceFindings(Program& program, std::vector<Finding>& findings) {
  try {
    Price(program, findings);
  } catch (const InputError& error) {
    program.sources->notes.push_back(std::string("some perf findings have no cost, since simulate refuses this: ") +
                                     error.what());
  }
}

std::vector<int64_t> SimulatedCycles(const Program& program, const std::vector<uint32_t>& functions) {
  try {
    return CyclesOf(program, functions);
  } catch (const InputError&) {
    return std::vector<int64_t>(functions.size());
  }
}

}  // namespace wavecnt
