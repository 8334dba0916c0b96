// Follows values that are in doubt through a wave's registers.
//
// Such a value has two twins with other bits. An instruction that reads it runs on the twins too, and its result is in
// doubt only where theirs differ from it. So no opcode needs a rule, and bits that are masked off, shifted out or not
// selected are never blamed.
#pragma once

#include <array>
#include <bitset>
#include <span>

#include "emulator/checks/faults.h"
#include "emulator/memory/payload.h"
#include "emulator/step.h"

namespace wavecnt::inline emulator {

inline constexpr size_t kTwinCount = 2;

// One twin has every bit turned, which makes a NaN of 0. The other has some, by its place.
inline uint32_t TwinOf(size_t twin, uint32_t value, size_t place) {
  return twin == 0 ? ~value : value ^ (static_cast<uint32_t>(place + 1) * 0x9e3779b1 | 0x01010101);
}

// What the twins' loads and stores move.
struct PayloadTwins {
  // One of these two comes before any byte of theirs is set.
  void Begin(const Payload& real);
  void Add(const Payload& real, size_t lane, DoubtId doubt, const WorkgroupFaults& faults);
  void Blur(const Payload& real, size_t lane, size_t first_byte, size_t bytes, DoubtId doubt,
            const WorkgroupFaults& faults);
  bool Differ(const Payload& real, size_t lane, size_t first_byte, size_t bytes) const;

  LaneSet lanes = 0;  // The rest means something only for these.
  std::array<Payload, kTwinCount> payloads;
  LaneWords doubts;
};

class RegisterTwins {
 public:
  // Every register is unset.
  void Start(int lanes);
  void Settle(int reg) { in_doubt_[static_cast<size_t>(reg)] = 0; }
  void Settle(std::span<const uint16_t> registers, LaneSet lanes) {
    for (const uint16_t reg : registers) in_doubt_[reg] &= reg < kVgpr0 ? 0 : ~lanes;
  }
  bool AreInDoubt(std::span<const uint16_t> registers, LaneSet lanes) const {
    LaneSet doubted = 0;
    for (const uint16_t reg : registers) doubted |= in_doubt_[reg];
    return (doubted & lanes) != 0;
  }

  // Brings these registers of the twins up to date, so that an instruction can run on them.
  void Prepare(std::span<const uint16_t> registers, const RegisterFile& real);
  RegisterFile& file(size_t twin) { return files_[twin]; }
  // What to blame for a difference in these lanes of those registers, as the instruction `at` reads them.
  DoubtId Blame(RegisterRange registers, LaneSet lanes, uint32_t at, WorkgroupFaults& faults) const;
  // After the twins have run too. `doubts` has what to blame for each lane, and `other` for a lane with none.
  void Compare(std::span<const uint16_t> registers, const RegisterFile& real, const LaneWords& doubts, DoubtId other);

  // Runs a computation on the real registers, and on the twins if it must.
  void Compute(const RunStep& step, RegisterFile& real, WorkgroupFaults& faults) {
    const LaneSet exec = real.exec();
    const LaneSet lanes = step.uses_all_lanes ? real.all_lanes() : exec;
    const Arithmetic& computation = *step.computation;
    const bool overwrites = computation.fills_results && (!computation.crosses_lanes || exec == lanes);
    if (AreInDoubt(overwrites ? step.reads() : step.touched(), lanes)) return ComputeInDoubt(step, real, lanes, faults);
    computation.Run(real);
    Settle(step.writes(), lanes);
  }

 private:
  void ComputeInDoubt(const RunStep& step, RegisterFile& real, LaneSet lanes, WorkgroupFaults& faults);
  void AimAtEquality(RegisterRange own, RegisterRange other, int64_t constant, const RegisterFile& real);
  void PrepareVector(int reg, const RegisterFile& real);

  std::array<LaneSet, kRegisterSlots> in_doubt_;  // A scalar register has all lanes or none.
  std::bitset<kRegisterSlots> has_twins_;         // If not, its lanes that are in doubt have never been set.
  std::array<LaneWords, kRegisterSlots> doubts_;  // 0 for a lane that has never been set.
  std::array<RegisterFile, kTwinCount> files_;
};

}  // namespace wavecnt::inline emulator
