// When ALU instructions issue, execute and deliver their results.
//
// On GCN and CDNA an instruction issues when it can execute. On RDNA it issues into a queue and waits for its operands
// there, in order, holding up every wave of the SIMD; s_delay_alu makes the wave wait before the queue instead.
#pragma once

#include <array>

#include "models/delays.h"
#include "models/timing.h"
#include "sim/history.h"
#include "sim/listener.h"

namespace wavecnt::inline sim {

using PipeCycles = std::array<Cycle, kPipeCount>;

inline constexpr Cycle kLongAgo = -(Cycle{1} << 32);

struct SimdAlus {
  struct Queued {
    Cycle executes = 0;
    Cause cause = Cause::kValuBusy;  // Why the queue was backed up.
  };

  Cycle valu_issue = 0;    // When each is next free.
  Cycle second_issue = 0;  // When a plain instruction can next share the slot of another.
  Cycle trans_issue = 0;
  Cycle valu_execute = 0;
  Cycle matrix = 0;
  Cycle matrix_reads = 0;  // Until then a matrix instruction has the VGPRs' read ports.
  Cycle salu = 0;
  History<Queued> queue;
  // Each VGPR bank reads one register in a cycle, and keeps what it gave to each source for the next instruction.
  std::array<Cycle, 4> bank_free = {};
  std::array<std::array<uint16_t, 3>, 4> bank_kept = {};
  const void* kept_for = nullptr;
};

struct WaveAlus {
  std::array<Cycle, kRegisterSlots> ready = {};  // For another ALU instruction.
  std::array<Cycle, kRegisterSlots> sent = {};   // When memory instructions have read it.
  std::array<bool, kScalarRegisterCount> from_valu = {};
  History<Cycle> valu_done;
  Cycle all_valus_done = 0;
  Cycle sgpr_done = 0;  // The latest VALU write of each.
  Cycle vcc_done = 0;
  Cycle exec_done = 0;
  Cycle vcc_issue = 0;
  Cycle scalar_write_issue = kLongAgo;  // Of the latest VALU instruction that wrote an SGPR or VCC,
  Cycle valu_issue = kLongAgo;          // ... and of any but a matrix one.
  Cycle salu_executed = 0;
  Cycle sources_sent = 0;
  // When s_delay_alu takes a result to be ready: it counts from issue and does not see the queue.
  std::array<History<Cycle>, 3> expected;
};

class AluModel {
 public:
  AluModel(const Target& target, const Timing& timing, PipeCycles& busy)
      : target_(target), timing_(timing), busy_(busy) {}

  // What the wave's own earlier instructions ask of this one.
  void AwaitOperands(const Instruction& instruction, const WaveAlus& wave, Delayed& delayed) const;
  static void AwaitDelay(DelayId id, const WaveAlus& wave, Delayed& delayed);

  // What the waves of the SIMD ask of an ALU instruction, or of one that sends VGPRs to memory.
  void AwaitPipe(const Operation& op, const SimdAlus& simd, Delayed& delayed) const;

  // How long it takes to issue.
  Cycle SlotsOf(const Operation& op) const;

  // Returns when the result is done.
  Cycle IssueValu(const Operation& op, Cycle now, WaveAlus& wave, SimdAlus& simd) const;
  void IssueSalu(const Operation& op, Cycle now, WaveAlus& wave, SimdAlus& simd) const;

 private:
  bool HasQueue() const { return timing_.valu_queue > 0; }
  Cycle ValuToMemory(const Operation& op) const { return op.IsLds() ? timing_.valu_to_lds : timing_.valu_to_memory; }
  bool CanPair(const Operation& op) const;
  Cycle ReadBanks(const Operation& op, Cycle wanted, const WaveAlus& wave, SimdAlus& simd) const;
  static void NoteResults(const Operation& op, Cycle now, Cycle done, WaveAlus& wave);
  Cycle Rate(const Operation& op) const;
  static Cycle OperandsReady(const Operation& op, const WaveAlus& wave);
  void AwaitAluCounters(const Waits& waits, const WaveAlus& wave, Delayed& delayed) const;
  void AwaitByCounter(const Instruction& instruction, const WaveAlus& wave, Delayed& delayed) const;
  void AwaitByRegister(const Operation& op, const WaveAlus& wave, Delayed& delayed) const;

  const Target& target_;
  const Timing& timing_;
  PipeCycles& busy_;
  int halves_ = target_.Halves();
  bool has_alu_counters_ = target_.Has(Capability::kAluCounters);
  bool has_delays_ = target_.Has(Capability::kDelayAlu);
};

}  // namespace wavecnt::inline sim
