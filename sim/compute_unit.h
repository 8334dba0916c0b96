// The waves of one compute unit, and the arbiter that picks among them. It jumps from one wave's next move to the
// next, and never ticks through idle cycles.
#pragma once

#include <memory>
#include <queue>
#include <vector>

#include "models/barriers.h"
#include "sim/counter_queues.h"
#include "sim/launch.h"
#include "sim/memory.h"
#include "sim/paths/path.h"

namespace wavecnt::inline sim {

struct RunContext {
  PathContext paths;
  const Timing& timing;
  const SimulationOptions& options;
  std::vector<Listener*> listeners = {};
  Surroundings surroundings = {};
};

class ComputeUnit {
 public:
  struct Outcome {
    Cycle cycles = 0;
    Cycle wave_cycles = 0;
    PipeCycles busy = {};
    uint32_t stopped_at = kNowhere;
    int waves = 0;
    uint64_t instructions = 0;
    double flops = 0;
    double lds_bytes = 0;
    LevelBytes bytes = {};
    std::vector<Cycle> workgroup_ends = {};  // In the order that they came.
    Cycle final_writeback = 0;               // Of the lines that it left dirty.
    Cycle warm = 0;                          // When a quarter of the most instructions had issued.
  };

  ComputeUnit(const RunContext& context, const Launch& launch);

  Outcome Run(uint64_t most_instructions);

 private:
  static constexpr int kPastAnyDelay = kLongestDelaySkip + 3;  // The three bits of a skip can say up to 7.

  // What a wave holds only while it is resident.
  struct Resident {
    std::unique_ptr<Path> path;
    CounterQueues queues;
    std::optional<Random> delays;  // Its own, so that two versions of a kernel meet the same ones.
    WaveAlus alus = {};
  };

  struct Wave {
    WaveLaunch launch;
    std::unique_ptr<Resident> state = nullptr;
    uint32_t age = 0;  // The oldest has the least.
    uint32_t at = kNowhere;
    const Instruction* instruction = nullptr;  // That one.
    Cycle now = 0;
    Cycle ready_since = 0;
    Cycle last_unit_issue = -1000;  // Of its latest instruction that was not a control one.
    bool has_operands = false;
    int priority = 0;
    Delay delay = {};
    int delay_position = kPastAnyDelay;  // How many instructions have issued since `delay`.
    size_t member = 0;                   // Its number at its workgroup's barrier.
    bool is_parked = false;
  };

  struct Workgroup {
    Barriers barriers;
    std::vector<Wave*> parked = {};
    GridPoint id = {};
    uint64_t space = 0;
    Cycle barrier_opened = 0;
    Cycle ended = 0;
    std::vector<Wave*> waves = {};  // Of a replay.
  };

  // The earliest first. The LDS takes waves in the order that they came; all else goes by s_setprio, then by age.
  struct Turn {
    Cycle cycle;
    Cycle queued_since;
    uint64_t rank;
    auto operator<=>(const Turn&) const = default;
  };

  Turn TurnOf(const Wave& wave) const;
  bool IsDropped(const Wave& wave) const;
  Seat SeatOf(const Wave& wave) const;
  void StartWorkgroup(size_t place, Cycle now);
  void Admit(Cycle now);
  void Start(Wave& wave);
  void MoveTo(uint32_t at, Wave& wave) const;
  bool Step(Wave& wave);
  void AwaitOperands(Wave& wave);
  bool AwaitPipe(Wave& wave);
  void Issue(Wave& wave);
  void StartEvents(Wave& wave, const MemoryTimes& times);
  bool Advance(Wave& wave, Cycle issued);
  void Arrive(Wave& wave);
  void OpenBarrier(Workgroup& workgroup, Cycle now);
  void End(Wave& wave);
  void Stall(Wave& wave, const Delayed& delayed);
  void Log(Wave& wave, Cycle cycle, Cycle length);

  RunContext context_;
  const Program& program_;
  const Timing& timing_;
  const Launch& launch_;
  bool has_expert_scheduling_ = program_.target.Has(Capability::kExpertScheduling);
  Outcome outcome_;
  QueueModel queue_model_;
  AluModel alu_;
  MemoryModel memory_;
  std::optional<Random> random_;
  std::vector<Listener*> operation_listeners_;
  std::vector<Listener*> time_listeners_;
  std::vector<SimdAlus> simds_;
  std::vector<Wave> waves_;
  std::vector<Workgroup> workgroups_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::vector<int64_t> resident_;  // Waves of a replay, on each SIMD.
  size_t dispatched_ = 0;
  Cycle dispatcher_free_ = 0;
  uint32_t next_age_ = 0;
};

}  // namespace wavecnt::inline sim
