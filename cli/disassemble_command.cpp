#include "cli/commands.h"
#include "cli/output.h"
#include "driver/disassemble_buffer.h"

namespace wavecnt::inline cli {

Exit RunDisassemble(const Files& files, Options options) {
  OutputGuard guard({files.output}, files.inputs, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  const absl::StatusOr<Buffer> input = LoadBuffer(files.inputs.front());
  if (!Succeeded(input.status())) return Exit::kBadInput;
  const absl::StatusOr<std::string> text = AsStatus(input->path, [&] { return DisassembleBuffer(*input, options); });
  return Succeeded(text.status()) && guard.Allows() && Succeeded(WriteOutput(files.output, *text)) ? Exit::kClean
                                                                                                   : Exit::kBadInput;
}

}  // namespace wavecnt::inline cli
