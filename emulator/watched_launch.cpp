#include "emulator/watched_launch.h"

#include <fmt/core.h>

#include <list>

#include "emulator/launch_watcher.h"
#include "emulator/limits.h"
#include "emulator/store_journal.h"
#include "emulator/waves/workgroup.h"

namespace wavecnt::inline emulator {
namespace {

WatchedOutcome OutcomeOf(EmulatedWorkgroup& workgroup, EmulatedWorkgroup::Halt halt) {
  WatchedOutcome outcome = {.has_ended = halt == EmulatedWorkgroup::Halt::kHasEnded,
                            .all_waves = workgroup.state().instructions};
  for (const std::unique_ptr<EmulatedWave>& wave : workgroup.state().waves)
    outcome.longest_wave = std::max(outcome.longest_wave, wave->instructions);
  return outcome;
}

}  // namespace

class WatchedLaunch::Machine {
 public:
  using Halt = EmulatedWorkgroup::Halt;

  Machine(LoadedProgram& loaded, const Function& kernel, KernelLaunch launch, bool skips_matrices)
      : launch_(std::move(launch)),
        setup_(loaded, kernel, launch_),
        view_(setup_.memory, false),
        schedule_{.is_watched = true, .skips_matrices = skips_matrices},
        alone_(setup_, view_, schedule_, {}, faults_, nullptr) {}

  std::optional<RunFault> overrun;

  const LaunchSetup& setup() const { return setup_; }

  WatchedOutcome RunAlone(uint64_t number, uint64_t instructions, WaveWatcher* watcher) {
    schedule_.interleaves = false;
    StoreJournal journal(setup_.memory);
    LaunchWatcher own_watcher(setup_, watcher, overrun);
    Start(alone_, number, own_watcher, journal);
    Halt halt = Halt::kHasRunLong;
    for (int polls = 0; halt != Halt::kHasEnded && alone_.state().instructions / setup_.waves() < instructions;) {
      halt = Resume(alone_);
      polls += halt == Halt::kAwaitsOthers ? 1 : 0;
      const bool is_stalled = polls > RunLimits::kPollsAlone;
      if (setup_.workgroups() > 1 && (is_stalled || own_watcher.has_taken_ticket())) return {.needs_others = true};
    }
    return OutcomeOf(alone_, halt);
  }

  std::vector<WatchedOutcome> RunSideBySide(uint64_t resident, WaveWatcher& watcher) {
    if (setup_.workgroups() * setup_.waves() > RunLimits::kWatchedWaves) RefuseGrid();
    schedule_.interleaves = true;
    StoreJournal journal(setup_.memory);
    LaunchWatcher own_watcher(setup_, &watcher, overrun);
    std::vector<WatchedOutcome> outcomes(setup_.workgroups());
    std::list<EmulatedWorkgroup> running;
    uint64_t next = 0;
    for (; next < std::min<uint64_t>(resident, outcomes.size()); ++next)
      Start(running.emplace_back(setup_, view_, schedule_, Rules(), faults_, nullptr), next, own_watcher, journal);
    uint64_t instructions = 0;
    const auto has_no_more_to_do = [&](EmulatedWorkgroup& workgroup) {
      const uint64_t before = workgroup.state().instructions;
      Halt halt = Halt::kHasRunLong;
      while (halt == Halt::kHasRunLong) halt = Resume(workgroup);
      instructions += workgroup.state().instructions - before;
      if (instructions > RunLimits::kWatchedGridInstructions) RefuseGrid();
      if (halt != Halt::kHasEnded) return false;
      outcomes[workgroup.number()] = OutcomeOf(workgroup, halt);
      if (next == outcomes.size()) return true;
      Start(workgroup, next++, own_watcher, journal);
      return false;
    };
    while (!running.empty()) {
      for (auto workgroup = running.begin(); workgroup != running.end();)
        workgroup = has_no_more_to_do(*workgroup) ? running.erase(workgroup) : std::next(workgroup);
    }
    return outcomes;
  }

 private:
  static void Start(EmulatedWorkgroup& workgroup, uint64_t number, WaveWatcher& watcher, StoreJournal& journal) {
    workgroup.Start(number, RunLimits::kWatchedWorkgroupInstructions, {});
    workgroup.state().watcher = &watcher;
    workgroup.state().journal = &journal;
  }

  Halt Resume(EmulatedWorkgroup& workgroup) {
    try {
      return workgroup.Run();
    } catch (const RunStopped&) {
      const RunFault fault = std::exchange(faults_, {}).InOrder().front();
      if (fault.rule != Rule::kInstructionLimit) throw UnfinishedRun{fault.instruction, fault.message};
      throw UnfinishedRun{fault.instruction, fmt::format("a workgroup has not ended after {} million instructions",
                                                         RunLimits::kWatchedWorkgroupInstructions / 1'000'000)};
    }
  }

  [[noreturn]] void RefuseGrid() const {
    throw UnfinishedRun{setup_.entry,
                        fmt::format("its workgroups depend on one another, and together have more than {} waves or {} "
                                    "million instructions",
                                    RunLimits::kWatchedWaves, RunLimits::kWatchedGridInstructions / 1'000'000)};
  }

  KernelLaunch launch_;
  LaunchSetup setup_;
  GlobalView view_;
  Schedule schedule_;
  FaultLog faults_;
  EmulatedWorkgroup alone_;
};

WatchedLaunch::WatchedLaunch(LoadedProgram& loaded, const Function& kernel, KernelLaunch launch, bool skips_matrices)
    : machine_(std::make_unique<Machine>(loaded, kernel, std::move(launch), skips_matrices)) {}

WatchedLaunch::~WatchedLaunch() = default;

const Program& WatchedLaunch::program() const { return machine_->setup().program; }
uint32_t WatchedLaunch::entry() const { return machine_->setup().entry; }
size_t WatchedLaunch::waves() const { return machine_->setup().waves(); }
uint64_t WatchedLaunch::workgroups() const { return machine_->setup().workgroups(); }

uint64_t WatchedLaunch::NumberOf(const GridPoint& workgroup) const {
  return NumberInGrid(machine_->setup().launch.grid, workgroup);
}

std::optional<RunFault> WatchedLaunch::overrun() const { return machine_->overrun; }

WatchedOutcome WatchedLaunch::RunAlone(uint64_t workgroup, uint64_t instructions, WaveWatcher* watcher) {
  return machine_->RunAlone(workgroup, instructions, watcher);
}

std::vector<WatchedOutcome> WatchedLaunch::RunSideBySide(uint64_t resident, WaveWatcher& watcher) {
  return machine_->RunSideBySide(resident, watcher);
}

}  // namespace wavecnt::inline emulator
