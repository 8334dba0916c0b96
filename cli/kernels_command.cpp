#include "cli/commands.h"
#include "cli/output.h"
#include "driver/list_functions.h"

namespace wavecnt::inline cli {

Exit RunListKernels(const Files& files, Options options) {
  OutputGuard guard({files.output}, files.inputs, options.read);
  const absl::StatusOr<Buffer> input = LoadBuffer(files.inputs.front());
  const absl::StatusOr<std::string> list = input.ok() ? ListFunctions(*input, options) : input.status();
  const bool is_written = Succeeded(list.status()) && guard.Allows() && Succeeded(WriteOutput(files.output, *list));
  return is_written ? Exit::kClean : Exit::kBadInput;
}

}  // namespace wavecnt::inline cli
