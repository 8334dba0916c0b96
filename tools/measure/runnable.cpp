#include <set>

#include "analysis/call_trees.h"
#include "driver/members.h"
#include "emulator/run_kernel.h"
#include "measure/measure.h"

namespace wavecnt {
namespace {

void CountRunnableKernels(const Program& program, Tally& tally) {
  std::vector<uint32_t> kernels;
  for (uint32_t index = 0; index < program.functions.size(); ++index) {
    if (program.functions[index].descriptor) kernels.push_back(index);
  }
  const std::vector<std::vector<std::string>> unrunnable = FindUnrunnable(program);
  for (const std::vector<uint32_t>& functions : CallTrees(program, kernels)) {
    std::set<std::string> names;
    for (const uint32_t function : functions) names.insert(unrunnable[function].begin(), unrunnable[function].end());
    ++tally.counts["kernels"];
    if (names.empty()) ++tally.counts["kernels whose instructions all run"];
    for (const std::string& name : names)
      ++tally.counts["kernels with " + name + " on " + std::string(program.target.gpu->name)];
  }
}

}  // namespace

void CountRunnable(const std::string& path, const std::string& mcpu, Tally& tally) {
  ReadOptions options;
  options.is_to_run = true;
  options.mcpu = mcpu == "all" ? "" : mcpu;
  const absl::StatusOr<Buffer> input = LoadBuffer(path);
  if (!input.ok()) throw InputError(std::string(input.status().message()));
  Workers one_thread(1);
  ForEachMember(*input, options, one_thread, [&](const Member&, absl::StatusOr<std::vector<Program>> programs) {
    if (!programs.ok()) {
      tally.details.emplace_back(programs.status().message());
      return;
    }
    for (const Program& program : *programs) CountRunnableKernels(program, tally);
  });
}

}  // namespace wavecnt
