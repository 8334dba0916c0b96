#include "driver/disassemble_buffer.h"

#include <fmt/format.h>

#include <set>

#include "disassembly/disassemble.h"
#include "driver/members.h"
#include "kernel/binary/containers.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {

std::string DisassembleBuffer(const Buffer& input, const Options& options) {
  if (!IsBinary(input.bytes.view()))
    throw InputError(input.path, 0, "is no binary, so there is nothing to disassemble");
  std::vector<Program> chosen;
  size_t objects = 0;
  std::set<std::string> targets;
  const auto consider = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    if (!member.remark.empty()) return;
    if (!read.ok()) throw InputError(std::string(read.status().message()));
    const auto is_wanted = [&](const Program& program) {
      return program.is_binary() && (!options.kernels || !FunctionsMatching(program, *options.kernels).empty());
    };
    if (std::ranges::none_of(*read, is_wanted)) return;
    targets.insert(member.target_id);
    if (objects++ == 0) chosen = *std::move(read);
  };
  Workers alone(1);
  ForEachMember(input, options.read, alone, consider);
  if (objects == 0) throw NoFunction(input.path, options);
  if (objects > 1) {
    throw InputError(input.path, 0,
                     fmt::format("holds {} code objects, for {}; choose one with --mcpu and --kernel", objects,
                                 fmt::join(targets, ", ")));
  }
  if (chosen.size() > 1)
    throw InputError(input.path, 0, "has kernels of both wave sizes, which one assembly file cannot hold");
  return Disassemble(chosen.front());
}

}  // namespace wavecnt::inline driver
