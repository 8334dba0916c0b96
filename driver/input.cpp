#include "driver/input.h"

#include <fmt/core.h>

#include "driver/members.h"
#include "kernel/wording.h"

namespace wavecnt {

absl::StatusOr<Buffer> LoadBuffer(const std::string& path) {
  return AsStatus(path, [&] { return Buffer{path == "-" ? "<stdin>" : path, Bytes::OfFile(path)}; });
}

absl::Status LoadIfGiven(const std::string& path, std::optional<Buffer>& buffer) {
  if (path.empty()) return absl::OkStatus();
  absl::StatusOr<Buffer> loaded = LoadBuffer(path);
  if (loaded.ok()) buffer = *loaded;
  return loaded.status();
}

SourceFile Decode(const Buffer& buffer) { return DecodeSource(buffer.path, std::string(buffer.bytes.view())); }

std::vector<uint32_t> RequireFunctions(const Program& program, const Options& options) {
  std::vector<uint32_t> functions = FunctionsMatching(program, options.kernels.value_or("*"));
  if (!functions.empty()) return functions;
  throw NoFunction(program.path(), options);
}

InputError NoFunction(const std::string& path, const Options& options) {
  return {path, 0,
          options.kernels ? fmt::format("no function matches --kernel {}", *options.kernels) : "holds no function"};
}

std::vector<Program> ReadPrograms(const Buffer& input, const Options& options) {
  std::vector<Program> programs;
  Workers alone(1);
  const auto keep = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    if (member.is_remark) return;
    if (!read.ok()) throw InputError(std::string(read.status().message()));
    for (Program& program : *read) {
      if (!FunctionsMatching(program, options.kernels.value_or("*")).empty()) programs.push_back(std::move(program));
    }
  };
  ForEachMember(input, options.read, alone, keep);
  if (programs.empty()) throw NoFunction(input.path, options);
  return programs;
}

}  // namespace wavecnt
