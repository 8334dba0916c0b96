// A kernel that has been run as it is written, and on which changes can be tried.
#pragma once

#include <map>
#include <span>
#include <string>

#include "driver/advice/access_profile.h"
#include "driver/advice/residency.h"
#include "reports/stall_profile.h"
#include "sim/what_if.h"
#include "verifier/edit.h"

namespace wavecnt::inline driver {

// A change is advice only if its trial saves this percentage of the time.
inline constexpr double kLeastGain = 3;
// It is tried only if the profile shows that it could save this much, since few changes gain all that they could.
inline constexpr double kLeastRoom = 8;

inline constexpr EnumSet<Pipe> kEveryPipe = EnumSet<Pipe>::Range(Pipe::kValu, Pipe::kDram);

// Instructions, each with any measure of its cost.
using Blame = std::map<uint32_t, Cycle>;

struct WrittenRun {
  const Program& program;
  uint32_t function_index;
  Simulator& simulator;  // A trial leaves it with other options.
  const SimulationOptions& options;
  bool assumes_plain;
  InstructionCosts costs;
  const AccessProfile& accesses;
  const KernelReport& report;
};

class Study : public WrittenRun {
 public:
  explicit Study(WrittenRun run) : WrittenRun(std::move(run)) {}

  const Function& function() const { return program.functions[function_index]; }
  const Residency& residency() const;
  double PercentOfWaveTime(const Blame& cycles) const;
  // The most that a change can gain, in percent, if it takes no work off these pipes.
  double RoomLeftBy(EnumSet<Pipe> pipes) const;

  // These two run the changed kernel. They give the percentage of the time that it saves.
  double GainOf(const WhatIf& what_if) const;
  double GainOf(std::span<const Edit> edits) const;

  AdviceReport Advised(AdviceKind kind, std::string message, double gain, const Blame& blame) const;

 private:
  double GainOfRun(const Program& code, const Function& kernel, Simulator& own, SimulationOptions changed) const;

  mutable std::optional<Residency> residency_;
  mutable std::optional<double> pace_at_start_;  // Of a long run as it is written: the cycles for each instruction.
};

}  // namespace wavecnt::inline driver
