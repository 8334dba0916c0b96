#include "kernel/binary/read_code_object.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/binary/object_reader.h"
#include "kernel/binary/object_target.h"
#include "kernel/text/target_choice.h"

namespace wavecnt {
namespace {

// The assembler fills up to an aligned label with s_nop 0, and adds one after a gfx10.1 branch that would span 0x3f
// words. Neither is the author's, so neither is reported as needless.
void KeepAssemblersNops(Program& program) {
  constexpr uint64_t kLeastAlignment = 32;
  program.annotations.emplace_back().keep = true;
  bool fills = false;
  for (auto at = static_cast<uint32_t>(program.instructions.size()); at-- > 0;) {
    Instruction& instruction = program.instructions[at];
    const bool is_nop = instruction.op->Is(Special::kNop) && instruction.op->immediate == 0;
    const bool after_branch =
        is_nop && at > 0 && program.op(at - 1).HasBranchOffset() && program.target.Is(Family::kGfx101);
    if (is_nop && (fills || after_branch)) instruction.annotation = 1;
    fills = (instruction.is_target && instruction.address % kLeastAlignment == 0) || (fills && is_nop);
  }
}

// The linker has replaced the symbols in what is added to s_getpc's result.
void MarkAddressArithmetic(Program& program) {
  constexpr uint32_t kFurthest = 6;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    if (program.op(at).action.function != ScalarFunction::kGetPc) continue;
    const RegisterRange address = program.op(at).Find(Role::kDestination);
    for (size_t next = at + 1; next < std::min<size_t>(at + kFurthest, program.instructions.size()); ++next) {
      const Operation& op = *program.instructions[next].op;
      if (op.IsSalu() && op.size > 4 && op.Reads(address) && op.Writes(address))
        program.instructions[next].has_symbol = true;
    }
  }
}

Program ReadFor(const std::string& path, const Bytes& object, const Target& target, const ReadOptions& options) {
  Program program;
  program.target = target;
  program.sources.files.push_back({.path = path, .text = {}});
  ReadObject(object, options.mattr, program);
  FindControlFlow(program);
  if (program.specials.Has(Special::kNop)) KeepAssemblersNops(program);
  if (target.AtLeast(Family::kGfx11)) MarkAddressArithmetic(program);
  return program;
}

// With no descriptor, only the scalar instructions that handle masks show how wide a wave is.
bool HandlesWideMasks(const Program& program) {
  return std::ranges::any_of(program.forms, [](const Operation* op) {
    const bool writes_exec = op->action.wide && op->Writes(Registers(kExec + 1));
    return op->IsSalu() && (writes_exec || op->Find(Role::kSource0) == kVccPair);
  });
}

std::vector<Program> ReadEachWaveSize(const std::string& path, const Bytes& object, Target target,
                                      const ReadOptions& options) {
  const std::optional<int> declared = target.IsRdna() ? FirstWaveSize(object, target) : std::nullopt;
  target.wave_size = declared.value_or(target.wave_size);
  std::vector<Program> programs;
  programs.push_back(ReadFor(path, object, target, options));
  if (!target.IsRdna() || target.Is(Family::kGfx125)) return programs;

  const int first = target.wave_size;
  target.wave_size = first == 32 ? 64 : 32;
  if (!declared && !RequestedWaveSize(options.mattr) && HandlesWideMasks(programs.front())) {
    programs.front() = ReadFor(path, object, target, options);
  }
  const auto has_other_size = [&](const Function& function) {
    return function.descriptor && function.descriptor->wave_size != first;
  };
  if (std::erase_if(programs.front().functions, has_other_size) > 0) {
    programs.push_back(ReadFor(path, object, target, options));
    std::erase_if(programs.back().functions, std::not_fn(has_other_size));
  }
  return programs;
}

}  // namespace

std::vector<Program> ReadCodeObject(const std::string& path, const std::string& member, const Bytes& object,
                                    const ReadOptions& options) {
  try {
    TargetHints hints;
    hints.id = TargetIdOf(object.view());
    ReadOptions own = options;
    if (!hints.id.empty()) own.mcpu.clear();  // It has done its work, which was to select this object.
    if (hints.id.empty() && own.mcpu.empty()) throw StatementError("does not name its target; give it with --mcpu");
    std::string note;
    const Target target = ChooseTarget(hints, own, note);
    if (!target.AtLeast(Family::kGfx8)) {
      throw StatementError(
          fmt::format("is machine code for {}, and LLVM cannot disassemble gfx6 or gfx7; check its assembly text",
                      target.gpu->name));
    }
    std::vector<Program> programs = ReadEachWaveSize(path, object, target, own);
    if (!note.empty()) programs.front().notes.push_back(note);
    return programs;
  } catch (const StatementError& error) {
    throw InputError(path, 0, member.empty() ? error.what() : fmt::format("{} ({})", error.what(), member));
  }
}

}  // namespace wavecnt
