// The state of one workgroup and its waves.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "emulator/checks/lds_races.h"
#include "emulator/checks/skipped_barriers.h"
#include "emulator/hand_offs/global_races.h"
#include "emulator/overflow/overflow_watch.h"
#include "emulator/setup.h"
#include "emulator/store_journal.h"
#include "emulator/wave_watcher.h"
#include "emulator/waves/in_flight.h"
#include "support/random.h"

namespace wavecnt::inline emulator {

// One way to time a launch.
struct Schedule {
  RunTiming timing = RunTiming::kPlain;
  // These two are for the worst timing, since which choice does harm depends on the fault.
  bool writes_lds_early = false;
  bool favours_last_wave = false;
  uint64_t seed = 0;
  // The first workgroups start together, and each gives way after a write that may be a flag.
  bool interleaves = false;
  bool is_watched = false;  // The waves take short turns, so that a run which is cut short has the start of each.
  bool skips_matrices = false;
};

struct EmulatedWave {
  enum class Standing : uint8_t { kRuns, kWaitsAtBarrier, kHasEnded };

  EmulatedWave(size_t its_number, const LaunchSetup& setup, bool follows_doubts)
      : number(its_number),
        in_flight(setup.queues),
        scratch(size_t{setup.scratch_bytes} * static_cast<size_t>(setup.target.wave_size), follows_doubts),
        twins(follows_doubts ? std::make_unique_for_overwrite<RegisterTwins>() : nullptr) {}

  // Registers are cleared only when an instruction first names them.
  void ClearNewRegisters(const RunStep& step) {
    for (; cleared_vgprs < step.vgpr_end; ++cleared_vgprs) registers.vector(cleared_vgprs) = {};
    for (; cleared_agprs < step.agpr_end; ++cleared_agprs) registers.vector(cleared_agprs) = {};
  }

  size_t number;
  uint32_t at = 0;
  uint64_t instructions = 0;
  Standing standing = Standing::kRuns;
  uint16_t cleared_vgprs = 0;
  uint16_t cleared_agprs = 0;
  std::array<uint32_t, kFirstNamedBarrier> signalled_at = {};

  // For the choice of the next wave to run.
  uint32_t returns_to = kNowhere;  // In the kernel, while the wave is in a function that it has called.
  LdsUse last_lds_use = LdsUse::kNone;
  bool is_ahead = false;           // It has had its turn, or has gone round a loop that another is still in.
  bool has_polled = false;         // It has read again what it read before, and waits for that to change.
  bool has_polled_memory = false;  // ... in global memory.
  std::array<uint64_t, 8> recent_loads = {};
  uint64_t last_lds_access = 0;  // Its instruction and its first address.

  FlightQueues in_flight;
  LocalMemory scratch;
  std::unique_ptr<RegisterTwins> twins;      // Null if no rule needs them.
  std::unique_ptr<OverflowWatch> overflows;  // Likewise.
  RegisterFile registers;
};

// "lane 3 of wave 1", or only the wave if the instruction has no lanes.
std::string NameOfAccessor(const MemoryStep& memory, size_t lane, size_t wave);

struct RunState {
  // `accesses` is null if hand-offs through global memory are not followed.
  RunState(LaunchSetup& its_setup, GlobalView& its_view, const Schedule& its_schedule, Rules rules, FaultLog& log,
           LaunchAccesses* accesses);

  // Sets up each wave as the hardware starts it.
  void Start(uint64_t workgroup, std::span<const OvertakenReads> replayed);
  // Just before the wave issues a memory instruction.
  void WatchForOverflow(EmulatedWave& wave, const RunStep& step, const AccessAddresses& where);
  // Runs the step's arithmetic, for the checks that follow values too.
  void Compute(EmulatedWave& wave, const RunStep& step) {
    inexact.Add(step.computation->inexactness);
    if (wave.overflows != nullptr) wave.overflows->Compute(step, wave.registers);
    if (wave.twins == nullptr) return step.computation->Run(wave.registers);
    wave.twins->Compute(step, wave.registers, faults);
  }
  bool lands_at_once() const { return schedule.timing == RunTiming::kPlain; }

  LaunchSetup& setup;
  GlobalView& view;
  const Schedule& schedule;
  WorkgroupFaults faults;
  bool follows_doubts;
  bool follows_flights;
  LocalMemory lds;
  std::optional<LdsRaces> races;
  std::optional<GlobalRaces> global_races;
  std::optional<SkippedBarriers> skipped_barriers;
  WaveWatcher* watcher = nullptr;
  StoreJournal* journal = nullptr;  // If the stores are to be undone.
  uint64_t number = 0;              // In the grid.
  Barriers barriers;
  std::vector<std::unique_ptr<EmulatedWave>> waves;
  Random random = Random(0);
  uint64_t instructions = 0;
  EnumSet<Inexactness> inexact;
};

}  // namespace wavecnt::inline emulator
