// The instructions that steer a wave: branches, jumps, and the registers of the hardware's own.
#pragma once

#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

class WaveControl {
 public:
  WaveControl(RunState& workgroup, EmulatedWave& wave) : workgroup_(workgroup), wave_(wave) {}

  bool IsTaken(const RunStep& branch);
  // Returns the next instruction.
  uint32_t Jump(const RunStep& step);
  void ChangeState(const RunStep& step);
  // The step with what s_set_vgpr_msb, s_set_gpr_idx_on and M0 now add to the numbers of its registers.
  const RunStep& Shifted(const RunStep& step) {
    const bool may_shift = step.is_relative || (wave_.registers.mode & (kMsbBits | 1U << kIndexingBit)) != 0;
    return may_shift ? workgroup_.setup.code.Shifted(step.at, ShiftFor(step)) : step;
  }
  const RunStep& Shifted(RunStep&&) = delete;
  // While VSKIP is set, vector and LDS instructions are not issued, and no counter counts them.
  bool Skips(const RunStep& step) const {
    return (wave_.registers.mode >> kVskipBit & 1) != 0 && (step.op.IsValu() || step.op.IsVmem() || step.op.IsLds());
  }

  // Reports a doubt in these registers.
  void RequireSettled(RegisterRange registers, const RunStep& step, Sink sink);
  void SetResult(RegisterRange registers, uint64_t value);

 private:
  static constexpr int kFirstMsbBit = 12;  // In MODE, on a GPU that has them.
  static constexpr uint32_t kMsbBits = 255U << kFirstMsbBit;
  static constexpr int kIndexingBit = 27;  // These two are in MODE, before gfx10.
  static constexpr int kVskipBit = 28;

  RegisterShift ShiftFor(const RunStep& step);
  uint64_t SourceOf(const RunStep& step, Sink sink);
  void SetMode(int first, int width, uint32_t value);
  void SetHardwareRegister(const RunStep& step);
  void GetHardwareRegister(const RunStep& step);
  void SetVskip(const RunStep& step);
  void SetIndex(const RunStep& step);

  RunState& workgroup_;
  EmulatedWave& wave_;
};

}  // namespace wavecnt::inline emulator
