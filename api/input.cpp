#include "api/input.h"

#include <fmt/core.h>

namespace wavecnt {

absl::StatusOr<Buffer> LoadBuffer(const std::string& path) {
  return AsStatus(path, [&] { return Buffer{path == "-" ? "<stdin>" : path, ReadFileBytes(path)}; });
}

SourceFile Decode(const Buffer& buffer) { return DecodeSource(buffer.path, buffer.bytes); }

std::vector<uint32_t> RequireFunctions(const Program& program, const InputOptions& options) {
  std::vector<uint32_t> functions = program.FunctionsMatching(options.kernels.value_or("*"));
  if (!functions.empty()) return functions;
  throw InputError(
      program.path(), 0,
      options.kernels ? fmt::format("no function matches --kernel {}", *options.kernels) : "holds no function");
}

std::vector<Program> ReadPrograms(const Buffer& input, const InputOptions& options) {
  std::vector<Program> programs;
  programs.push_back(ReadProgram(Decode(input), options.read));
  RequireFunctions(programs.front(), options);
  return programs;
}

}  // namespace wavecnt
