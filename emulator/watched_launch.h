// Runs chosen workgroups of a launch with no checks, for a watcher that wants their paths and addresses.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emulator/run_kernel.h"
#include "emulator/wave_watcher.h"

namespace wavecnt::inline emulator {

// Thrown by a run that cannot go on.
struct UnfinishedRun {
  uint32_t instruction = 0;
  std::string reason;
};

struct WatchedOutcome {
  bool has_ended = false;
  bool needs_others = false;  // It has taken a ticket from a counter in global memory, or waits for a flag there.
  uint64_t longest_wave = 0;  // In instructions.
  uint64_t all_waves = 0;
};

// Each run starts from the memory that the launch was given, and leaves it so. Meanwhile the buffers are written.
// Memory outside them reads as zeros, and keeps nothing.
class WatchedLaunch {
 public:
  // With `skips_matrices`, matrix instructions leave their registers as they are. Throws InputError.
  WatchedLaunch(LoadedProgram& loaded, const Function& kernel, KernelLaunch launch, bool skips_matrices);
  ~WatchedLaunch();

  const Program& program() const;
  uint32_t entry() const;
  size_t waves() const;
  uint64_t workgroups() const;
  uint64_t NumberOf(const GridPoint& workgroup) const;

  // The first access past the end of a buffer that any run has made.
  std::optional<RunFault> overrun() const;

  // It stops once it needs others, or its waves have had about `instructions` each. `watcher` may be null.
  WatchedOutcome RunAlone(uint64_t workgroup, uint64_t instructions, WaveWatcher* watcher);
  // The whole grid, `resident` workgroups at a time, of which each gives way when it has written or polled a flag.
  std::vector<WatchedOutcome> RunSideBySide(uint64_t resident, WaveWatcher& watcher);

 private:
  class Machine;

  std::unique_ptr<Machine> machine_;
};

}  // namespace wavecnt::inline emulator
