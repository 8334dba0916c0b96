// Runs the grid once, under one schedule.
//
// The result is always that of running the workgroups one after another, where one that polls gives way to the next.
// Threads are tried first. If two of them turn out to have met in memory, their work is thrown away.
#pragma once

#include <map>
#include <vector>

#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

// By workgroup.
using OvertakenByWorkgroup = std::map<uint64_t, std::vector<OvertakenReads>>;

struct PassRequest {
  Schedule schedule;
  Rules rules;
  uint64_t max_instructions = 0;
  unsigned threads = 1;
  const OvertakenByWorkgroup* replayed = nullptr;  // If it is given, the pass ends with the last of these workgroups.
  std::function<void(const RunProgress&)> on_progress = {};
  const OvertakenGlobalReads* replayed_global = nullptr;  // As `replayed` does.
  bool serves_stale = false;  // A read of global memory gets the old value wherever a link is missing.
};

struct PassResult {
  FaultLog faults;
  OvertakenByWorkgroup overtaken;
  OvertakenGlobalReads overtaken_global;
  bool is_finished = true;
  uint64_t workgroups = 0;
  uint64_t instructions = 0;
  uint64_t longest_workgroup = 0;  // In instructions.
  EnumSet<Inexactness> inexact;
};

// Memory must hold `start`.
PassResult RunPass(LaunchSetup& setup, const GlobalMemory::Contents& start, const PassRequest& request);

}  // namespace wavecnt::inline emulator
