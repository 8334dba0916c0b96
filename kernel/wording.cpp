#include "kernel/wording.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <llvm/Demangle/Demangle.h>

#include "kernel/binary/machine_code.h"

namespace wavecnt::inline kernel {

std::string Demangled(const std::string& name) { return name.starts_with("_Z") ? llvm::demangle(name) : name; }

bool FunctionMatches(const std::string& name, const std::string& glob) {
  const auto matches = [&](const std::string& spelling) {
    return spelling == glob || fnmatch(glob.c_str(), spelling.c_str(), 0) == 0;
  };
  return glob == "*" || matches(name) || matches(Demangled(name));
}

std::vector<uint32_t> FunctionsMatching(const Program& program, const std::string& glob) {
  std::vector<uint32_t> found;
  for (uint32_t index = 0; index < program.functions.size(); ++index) {
    if (FunctionMatches(program.functions[index].name, glob)) found.push_back(index);
  }
  return found;
}

std::string PlaceName(const Program& program, uint32_t instruction) {
  if (program.is_binary()) return fmt::format("{:#x}", program.AddressOf(instruction));
  const SourceLocation location = program.instructions[instruction].location;
  if (location.file != 0) return fmt::format("line {} of {}", location.line, program.sources->Path(location));
  const std::vector<uint32_t>& input_lines = program.sources->input_lines;
  return fmt::format("line {}", location.line < input_lines.size() ? input_lines[location.line] : location.line);
}

std::string JumpName(const Program& program, uint32_t instruction) {
  const Label* label = program.JumpLabelOf(instruction);
  return label != nullptr ? label->name : PlaceName(program, instruction);
}

bool IsDecoded(const Program& program, uint32_t instruction) {
  return program.is_binary() ||
         (program.instructions[instruction].is_data && program.op(instruction).unit != Unit::kUnknown);
}

std::string TextOf(const Program& program, uint32_t instruction) {
  const Instruction& found = program.instructions[instruction];
  if (found.is_fill && !found.is_data) return "s_nop 0";
  return IsDecoded(program, instruction) ? program.link->machine_code->Disassemble(found.address)
                                         : std::string(program.sources->Statement(found.location));
}

std::string SubstitutedTextOf(const Program& program, uint32_t instruction) {
  const auto found = program.link->substituted.find(program.instructions[instruction].op);
  const bool is_known = found != program.link->substituted.end() && found->second != TextOf(program, instruction);
  return is_known ? found->second : "";
}

std::optional<Origin> OriginOf(const Program& program, uint32_t instruction) {
  const uint64_t address = program.instructions[instruction].address;
  if (program.is_binary()) return program.link->machine_code->OriginAt(address);
  const Function* function = program.FunctionAround(instruction);
  return program.link->origins.At(address, program.instructions[function == nullptr ? 0 : function->entry()].address);
}

}  // namespace wavecnt::inline kernel
