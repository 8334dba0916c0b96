// The buffers that the simulator is given for one kernel, and the emulator that runs it on them.
//
// Only the buffers that steer the kernel need be given, such as indices and lengths. The others read as zeros.
#pragma once

#include <optional>

#include "driver/run/signature.h"
#include "emulator/loaded_program.h"
#include "sim/paths/recording.h"

namespace wavecnt::inline driver {

// Throws StatementError if the buffers fit no argument of the kernel.
GivenArguments BindForTiming(const Program& program, const Function& kernel, const Options& options);

class TimedData {
 public:
  // Reads the buffers. Throws InputError or StatementError if one cannot be read.
  TimedData(const Program& program, const Function& kernel, GivenArguments given, uint64_t max_memory);

  // The program must have been read with `is_to_run`. Throws UnfinishedRun if the data cannot be used.
  Recording& Record(const Timing& timing, const SimulationOptions& options);
  std::optional<RunFault> overrun() const { return watched_ ? watched_->overrun() : std::nullopt; }
  // For the report's assumptions.
  std::string Sentence(const SimulationOptions& options) const;

 private:
  std::optional<uint64_t> PrintOf(KernelLaunch launch, bool skips_matrices);
  void RequireAllThatSteers(const KernelLaunch& launch, bool skips_matrices, uint64_t print);

  const Program& program_;
  const Function& kernel_;
  GivenArguments given_;
  std::vector<BufferData> buffers_;
  std::string pipe_;  // A source that is left unread, since `diff` needs it too.
  std::optional<LoadedProgram> loaded_;
  std::optional<WatchedLaunch> watched_;
  std::optional<Recording> recording_;
};

}  // namespace wavecnt::inline driver
