#include "emulator/run_kernel.h"

namespace wavecnt::inline emulator {

RunOutcome RunKernel(const Program& program, const Function& /*kernel*/, const RunRequest& /*request*/) {
  throw InputError(program.path(), 0, "cannot be run yet");
}

}  // namespace wavecnt::inline emulator
