#include "analysis/gcc_convention.h"

#include <algorithm>
#include <vector>

namespace wavecnt::inline analysis {
namespace {

constexpr uint32_t kLongestEpilogue = 256;

// The last instruction of the straight code before `at` that writes these registers, or null.
const Instruction* LastWriter(const Program& program, uint32_t at, RegisterRange registers) {
  for (uint32_t steps = 0; at > 0 && !program.instructions[at].is_target && steps < kLongestEpilogue; ++steps) {
    if (program.op(--at).Writes(registers)) return &program.instructions[at];
  }
  return nullptr;
}

// LLVM makes tail calls through the same registers, but computes or loads their address. GCC keeps it in a lane.
bool Returns(const Program& program, const Function& function, uint32_t at) {
  const Operation& op = program.op(at);
  if (op.flow != Flow::kIndirectJump || op.Find(Role::kSource0) != kGccReturnAddress) return false;
  const Instruction* writer = LastWriter(program, at, kGccReturnAddress);
  return !function.descriptor && !program.EntryAnnotation(function.entry()).kernel &&
         (writer == nullptr || writer->op->Is(Special::kReadLane));
}

bool Calls(const Operation& op) {
  return op.flow == Flow::kIndirectCall && op.Find(Role::kDestination) == kGccReturnAddress;
}

// A subroutine of a hand-written kernel may link through these registers too, but it is in the same file.
bool CallsAnotherFile(const Program& program, uint32_t at) {
  const Instruction* writer =
      Calls(program.op(at)) ? LastWriter(program, at, program.op(at).Find(Role::kSource0)) : nullptr;
  return writer != nullptr && writer->has_symbol;
}

}  // namespace

void RecogniseGccConvention(Program& program) {
  std::vector<uint32_t> calls;
  std::vector<uint32_t> returns;
  bool is_shown = false;
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      const uint32_t at = block.end - 1;
      const Instruction& last = program.instructions[at];
      const bool is_llvms = last.transfer == Transfer::kReturn ||
                            (last.op->IsCall() && last.op->Find(Role::kDestination) == kReturnAddress);
      if (is_llvms) return;
      if (last.transfer != Transfer::kUnknown) continue;
      if (Calls(*last.op)) calls.push_back(at);
      if (Returns(program, function, at)) returns.push_back(at);
      is_shown = is_shown || !returns.empty() || CallsAnotherFile(program, at);
    }
  }
  if (!is_shown) return;
  program.target.convention = CallingConvention::kGcc;
  for (const uint32_t at : calls) program.instructions[at].transfer = Transfer::kCall;
  for (const uint32_t at : returns) program.instructions[at].transfer = Transfer::kReturn;
}

}  // namespace wavecnt::inline analysis
