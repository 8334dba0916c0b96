#include "driver/list_functions.h"

#include <fmt/format.h>

#include "driver/members.h"
#include "kernel/wording.h"
#include "reports/file_report.h"
#include "support/printable.h"

namespace wavecnt::inline driver {

absl::StatusOr<std::string> ListFunctions(const Buffer& input, const Options& options) {
  return AsStatus(input.path, [&] {
    std::string list;
    const auto add = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
      if (!member.remark.empty()) return;
      if (!read.ok()) throw InputError(std::string(read.status().message()));
      for (const Program& program : *read) {
        for (const uint32_t index : FunctionsMatching(program, options.kernels.value_or("*"))) {
          const Function& function = program.functions[index];
          list += fmt::format("{:<9} {:<8} {:>7}  {}\n", program.target.gpu->name,
                              function.callable ? "callable" : "kernel", CountInstructions(program, {index}),
                              Printable(Demangled(function.name)));
        }
      }
    };
    Workers alone(1);
    ForEachMember(input, options.read, alone, add);
    if (list.empty()) throw NoFunction(input.path, options);
    return list;
  });
}

}  // namespace wavecnt::inline driver
