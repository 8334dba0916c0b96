// The instructions that a wave runs, one after another, and what those among them that access memory touch.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "analysis/loops.h"
#include "lanes/runner.h"
#include "sim/accesses.h"
#include "sim/assumptions.h"
#include "sim/paths/quiet_steps.h"
#include "sim/run_options.h"

namespace wavecnt::inline sim {

// What is given for a kernel's launch, and what has been chosen for it. All its waves share it.
struct Inputs {
  std::vector<std::optional<uint64_t>> trips = {};  // By loop.
  std::vector<RegisterSetting> registers = {};
  // Whether to take each of these branches, where no value decides it.
  absl::flat_hash_map<uint32_t, bool> guessed_ways = {};
  RunOnData data = {};
  // For a look ahead, which need not see a wave's end. On data no loop can be cut short, so only the second holds.
  uint64_t most_trips = UINT64_MAX;
  uint64_t wanted_instructions = UINT64_MAX;
};

struct PathContext {
  const Program& program;
  const Function& function;
  const Loops& loops;
  const Inputs& inputs;
  Assumptions& assumptions;
  Runner* runner = nullptr;  // A replay may do without these two, and any path without the second.
  Accesses* accesses = nullptr;
  const QuietSteps* quiet_steps = nullptr;  // There with the runner.

  // For paths whose guesses the report does not list.
  PathContext With(const Inputs& own_inputs, Assumptions& own_assumptions) const {
    return {program, function, loops, own_inputs, own_assumptions, runner, accesses, quiet_steps};
  }
};

struct WaveIdentity {
  uint32_t slot = 0;    // Which scratch it has. A wave takes over that of the one whose place it takes.
  uint32_t number = 0;  // In its workgroup.
  GridPoint workgroup = {};
  uint64_t space = 0;  // As Accesses takes it.
};

class Path {
 public:
  virtual ~Path() = default;

  // The instruction after the one last given, or kNowhere when the wave has ended. It must not be asked again then.
  virtual uint32_t Next() = 0;
  // Of the instruction last given, if that is a memory instruction.
  const Access& access() const { return access_; }

 protected:
  Access& access_to_set() { return access_; }

 private:
  Access access_;
};

// The one that the emulator takes, if the inputs have data. Otherwise the one that the lanes' values and guesses give.
std::unique_ptr<Path> StartPath(const PathContext& context, const WaveIdentity& place);
// The one that a trace has.
std::unique_ptr<Path> StartReplay(const PathContext& context, const WaveIdentity& place,
                                  std::span<const uint32_t> instructions);

}  // namespace wavecnt::inline sim
