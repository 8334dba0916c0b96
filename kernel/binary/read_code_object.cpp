#include "kernel/binary/read_code_object.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/binary/object_reader.h"
#include "kernel/binary/object_target.h"
#include "kernel/text/target_choice.h"

namespace wavecnt::inline kernel {
namespace {

Program ReadFor(const std::string& path, const Bytes& object, const Target& target, const ReadOptions& options) {
  Program program;
  program.target = target;
  program.sources->files.push_back({.path = path, .text = {}});
  ReadObject(object, options.mattr, program);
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
  const std::optional<int> declared = target.Has(Capability::kWave32) ? FirstWaveSize(object, target) : std::nullopt;
  target.wave_size = declared.value_or(target.wave_size);
  std::vector<Program> programs;
  programs.push_back(ReadFor(path, object, target, options));
  if (!target.HasBothWaveSizes()) return programs;

  const int first = target.wave_size;
  target.wave_size = first == 32 ? 64 : 32;
  if (!declared && !RequestedWaveSize(options.mattr) && HandlesWideMasks(programs.front())) {
    programs.front() = ReadFor(path, object, target, options);
  }
  const auto has_other_size = [&](const Descriptor& descriptor) { return descriptor.wave_size != first; };
  if (std::ranges::any_of(programs.front().link->descriptors, has_other_size))
    programs.push_back(ReadFor(path, object, target, options));
  return programs;
}

}  // namespace

std::vector<Program> DecodeCodeObject(const std::string& path, const std::string& member, const Bytes& object,
                                      const ReadOptions& options) {
  try {
    TargetHints hints;
    hints.id = TargetIdOf(object.view());
    ReadOptions own = options;
    if (!hints.id.empty()) own.mcpu.clear();  // --mcpu only selects objects; each is read for its own GPU.
    if (hints.id.empty() && own.mcpu.empty()) throw StatementError("does not name its target; give it with --mcpu");
    std::string note;
    Target target = ChooseTarget(hints, own, note);
    target.has_ecc = target.has_ecc && !IsBuiltWithoutEcc(object.view());
    if (!target.Has(Capability::kDisassembler)) {
      throw StatementError(
          fmt::format("is machine code for {}, and LLVM cannot disassemble gfx6 or gfx7; check its assembly text",
                      target.gpu->name));
    }
    std::vector<Program> programs = ReadEachWaveSize(path, object, target, own);
    if (!note.empty()) programs.front().sources->notes.push_back(note);
    return programs;
  } catch (const StatementError& error) {
    throw InputError(path, 0, member.empty() ? error.what() : fmt::format("{} ({})", error.what(), member));
  }
}

}  // namespace wavecnt::inline kernel
