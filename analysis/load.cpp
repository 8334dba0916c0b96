#include "analysis/load.h"

#include <algorithm>

#include "analysis/functions.h"
#include "analysis/transfers.h"
#include "analysis/wave_state.h"
#include "kernel/binary/read_code_object.h"
#include "kernel/input_error.h"
#include "kernel/metadata.h"

namespace wavecnt::inline analysis {
namespace {

// The assembler fills up to an aligned label with s_nop 0, and adds one after a gfx10.1 branch that would span 0x3f
// words. Neither is the author's, so neither is reported as needless.
void KeepAssemblersNops(Program& program) {
  constexpr uint64_t kLeastAlignment = 32;
  program.annotations.emplace_back().keep = true;
  const bool pads_branches = program.target.Has(Capability::kBranchOffsetBug);
  bool fills = false;
  for (auto at = static_cast<uint32_t>(program.instructions.size()); at-- > 0;) {
    Instruction& instruction = program.instructions[at];
    const bool after_branch = pads_branches && at > 0 && program.op(at - 1).HasBranchOffset();
    const bool is_nop = (fills || after_branch) && instruction.op->Is(Special::kNop) && instruction.op->immediate == 0;
    if (is_nop) instruction.annotation = 1;
    fills = (instruction.is_target && instruction.address % kLeastAlignment == 0) || (fills && is_nop);
  }
}

// A text is read at one wave size, on which its masks and the number of its waves depend.
void RefuseMixedWaveSizes(const Program& program) {
  const Descriptor* first = nullptr;
  for (const Function& function : program.functions) {
    if (!function.descriptor) continue;
    if (first == nullptr) first = &*function.descriptor;
    if (function.descriptor->wave_size == first->wave_size) continue;
    throw InputError(program.path(), program.line(function.entry()),
                     function.name + " has another wave size than " + first->name +
                         "; put them in two files, or check the code object");
  }
}

void FindControlFlow(Program& program) {
  DeclareFunctions(program);
  ResolveTransfers(program);
  BuildFunctions(program);
  ApplyWaveState(program);
}

}  // namespace

Program ReadProgram(const SourceFile& file, const ReadOptions& options) {
  Program program = ReadInstructions(file, options);
  program.link->launch = options.launch;
  FindControlFlow(program);
  RefuseMixedWaveSizes(program);
  ResolveArgumentFacts(program);
  return program;
}

std::vector<Program> ReadCodeObject(const std::string& path, const std::string& member, const Bytes& object,
                                    const ReadOptions& options) {
  std::vector<Program> programs = DecodeCodeObject(path, member, object, options);
  for (Program& program : programs) {
    program.link->launch = options.launch;
    FindControlFlow(program);
    if (program.specials.Has(Special::kNop)) KeepAssemblersNops(program);

    // A function with no descriptor is taken to have the wave size of the first kernel.
    std::erase_if(program.functions, [&](const Function& function) {
      if (programs.size() == 1) return false;
      return function.descriptor ? function.descriptor->wave_size != program.target.wave_size
                                 : &program != programs.data();
    });
  }
  return programs;
}

}  // namespace wavecnt::inline analysis
