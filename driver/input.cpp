#include "driver/input.h"

#include <fmt/core.h>

#include "driver/members.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {

absl::StatusOr<Buffer> LoadBuffer(const std::string& path) {
  return AsStatus(path, [&] { return Buffer{path == "-" ? "<stdin>" : path, Bytes::OfFile(path)}; });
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

void ForEachProgram(const Buffer& input, const Options& options, const ProgramVisitor& visit,
                    const UnreadListener& on_unread) {
  bool has_any = false;
  Workers alone(1);
  const auto select = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    if (!member.remark.empty() && on_unread) on_unread(member.remark);
    if (!member.remark.empty()) return;
    for (Program& program : ValueOf(std::move(read))) {
      if (FunctionsMatching(program, options.kernels.value_or("*")).empty()) continue;
      has_any = true;
      visit(std::move(program));
    }
  };
  ForEachMember(input, options.read, alone, select);
  if (!has_any) throw NoFunction(input.path, options);
}

}  // namespace wavecnt::inline driver
