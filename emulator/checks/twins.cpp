#include "emulator/checks/twins.h"

#include <algorithm>

#include "emulator/alu/lane_words.h"
#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {
namespace {

DoubtId UnsetRegister(int reg, uint32_t at, WorkgroupFaults& faults) {
  return faults.Doubt(Rule::kUnsetRegister, at, static_cast<uint32_t>(reg), [reg] {
    // A register that was never set is one mistake, however often it is read.
    return LoggedFault{
        {.registers = Registers(reg), .message = RegisterName(Registers(reg)) + " is read before anything has set it"},
        static_cast<uint64_t>(reg) + 1};
  });
}

}  // namespace

void PayloadTwins::Begin(const Payload& real) {
  if (lanes != 0) return;
  payloads.fill(real);
  doubts = {};
}

void PayloadTwins::Add(const Payload& real, size_t lane, DoubtId doubt, const WorkgroupFaults& faults) {
  Begin(real);
  lanes |= LaneBit(lane);
  doubts[lane] = faults.Graver(doubts[lane], doubt);
}

void PayloadTwins::Blur(const Payload& real, size_t lane, size_t first_byte, size_t bytes, DoubtId doubt,
                        const WorkgroupFaults& faults) {
  Add(real, lane, doubt, faults);
  for (size_t twin = 0; twin < kTwinCount; ++twin) {
    for (size_t byte = first_byte; byte < first_byte + bytes; ++byte)
      payloads[twin].Of(lane)[byte] = static_cast<uint8_t>(TwinOf(twin, real.Of(lane)[byte], 16 * lane + byte));
  }
}

bool PayloadTwins::Differ(const Payload& real, size_t lane, size_t first_byte, size_t bytes) const {
  return (lanes & LaneBit(lane)) != 0 && std::ranges::any_of(payloads, [&](const Payload& twin) {
           return std::memcmp(twin.Of(lane) + first_byte, real.Of(lane) + first_byte, bytes) != 0;
         });
}

void RegisterTwins::Start(int lanes) {
  in_doubt_.fill(UINT64_MAX);
  has_twins_.reset();
  for (RegisterFile& file : files_) file.lanes = lanes;
}

void RegisterTwins::PrepareVector(int reg, const RegisterFile& real) {
  const auto slot = static_cast<size_t>(reg);
  const LaneSet doubted = in_doubt_[slot] & real.all_lanes();
  const LaneWords& values = real.vector(reg);
  for (size_t twin = 0; twin < kTwinCount; ++twin) {
    LaneWords& words = files_[twin].vector(reg);
    if (doubted == 0) {
      words = values;
      continue;
    }
    if (!has_twins_[slot]) {
      for (size_t lane = 0; lane < words.size(); ++lane) words[lane] = TwinOf(twin, 0, slot * kWidestWave + lane);
    }
    CopyLanes(words, values, ~doubted & real.all_lanes());
  }
}

void RegisterTwins::Prepare(std::span<const uint16_t> registers, const RegisterFile& real) {
  for (RegisterFile& file : files_) {
    file.mode = real.mode;
    file.scalar(kExec) = real.scalar(kExec);
    file.scalar(kExec + 1) = real.scalar(kExec + 1);
  }
  for (const uint16_t reg : registers) {
    if (reg >= kVgpr0) PrepareVector(reg, real);
    for (size_t twin = 0; reg < kVgpr0 && twin < kTwinCount; ++twin) {
      uint32_t& word = files_[twin].scalar(reg);
      if (!has_twins_[reg]) word = TwinOf(twin, 0, reg) & (reg == kScc ? 1 : UINT32_MAX);
      if (in_doubt_[reg] == 0) word = real.scalar(reg);
    }
    if (!has_twins_[reg]) doubts_[reg] = {};
    has_twins_[reg] = true;
  }
}

DoubtId RegisterTwins::Blame(RegisterRange registers, LaneSet lanes, uint32_t at, WorkgroupFaults& faults) const {
  DoubtId blamed = 0;
  for (int reg = registers.first; reg < registers.end(); ++reg) {
    const LaneSet doubted = in_doubt_[static_cast<size_t>(reg)] & lanes;
    if (doubted == 0) continue;
    const DoubtId doubt = doubts_[static_cast<size_t>(reg)][reg < kVgpr0 ? 0 : FirstLaneOf(doubted)];
    blamed = faults.Graver(blamed, doubt != 0 ? doubt : UnsetRegister(reg, at, faults));
  }
  return blamed;
}

void RegisterTwins::Compare(std::span<const uint16_t> registers, const RegisterFile& real, const LaneWords& doubts,
                            DoubtId other) {
  for (const uint16_t reg : registers) {
    if (reg < kVgpr0) {
      const bool differs =
          std::ranges::any_of(files_, [&](const RegisterFile& file) { return file.scalar(reg) != real.scalar(reg); });
      in_doubt_[reg] = differs ? UINT64_MAX : 0;
      if (other != 0) doubts_[reg][0] = other;
      continue;
    }
    const LaneWords& values = real.vector(reg);
    LaneWords flags;
    for (size_t lane = 0, end = static_cast<size_t>(real.lanes); lane < end; ++lane) {
      const uint32_t other_bits =
          (files_[0].vector(reg)[lane] ^ values[lane]) | (files_[1].vector(reg)[lane] ^ values[lane]);
      flags[lane] = other_bits != 0 ? UINT32_MAX : 0;
    }
    const LaneSet differing = GatherMask(flags, static_cast<size_t>(real.lanes));
    const LaneSet before = std::exchange(in_doubt_[reg], differing);
    ForEachLane(differing, [&](size_t lane) {
      if (doubts[lane] != 0 || (before & LaneBit(lane)) == 0)
        doubts_[reg][lane] = doubts[lane] != 0 ? doubts[lane] : other;
    });
  }
}

// No twin is likely to hit the one value that such a test looks for. So one of them is given it, as far as the bits
// that are in doubt allow.
void RegisterTwins::AimAtEquality(RegisterRange own, RegisterRange other, int64_t constant, const RegisterFile& real) {
  const auto word_of = [](auto& file, int reg, size_t lane) -> decltype(auto) {
    return reg < kVgpr0 ? file.scalars[static_cast<size_t>(reg)] : file.vector(reg)[lane];
  };
  for (int word = 0; word < own.count; ++word) {
    const int reg = own.first + word;
    ForEachLane(in_doubt_[static_cast<size_t>(reg)] & (own.IsVector() ? real.exec() : 1), [&](size_t lane) {
      const uint32_t value = word_of(real, reg, lane);
      const uint32_t wanted =
          word < other.count ? word_of(real, other.first + word, lane) : static_cast<uint32_t>(constant >> 32 * word);
      const uint32_t free_bits = (word_of(files_[0], reg, lane) ^ value) | (word_of(files_[1], reg, lane) ^ value);
      if (wanted != value) word_of(files_[1], reg, lane) = (value & ~free_bits) | (wanted & free_bits);
    });
  }
}

void RegisterTwins::ComputeInDoubt(const RunStep& step, RegisterFile& real, LaneSet lanes, WorkgroupFaults& faults) {
  Prepare(step.touched(), real);
  LaneWords doubts = {};
  DoubtId gravest = 0;
  for (const uint16_t reg : step.reads()) {
    DoubtId unset = 0;
    ForEachLane(in_doubt_[reg] & (step.op.IsValu() ? lanes : 1), [&](size_t lane) {
      DoubtId doubt = doubts_[reg][reg < kVgpr0 ? 0 : lane];
      if (doubt == 0) doubt = unset = unset != 0 ? unset : UnsetRegister(reg, step.at, faults);
      if (doubt != doubts[lane]) doubts[lane] = faults.Graver(doubts[lane], doubt);
      if (doubt != gravest) gravest = faults.Graver(gravest, doubt);
    });
  }
  if (step.tests_equality) {
    const std::array sources = {step.op.Find(Role::kSource0), step.op.Find(Role::kSource1)};
    const size_t own = AreInDoubt(std::to_array({sources[0].first}), lanes) && !sources[0].empty() ? 0 : 1;
    AimAtEquality(sources[own], sources[1 - own], step.op.constants[1 - own].value_or(0), real);
  }
  step.computation->Run(real);
  for (RegisterFile& file : files_) step.computation->Run(file);
  Compare(step.writes(), real, doubts, gravest);
  if (!AreInDoubt(std::to_array<uint16_t>({kExec, kExec + 1}), UINT64_MAX)) return;
  faults.Reach(gravest, step.at, Sink::kBranch);
  Settle(kExec);
  Settle(kExec + 1);
}

}  // namespace wavecnt::inline emulator
