#include "analysis/call_trees.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace wavecnt::inline analysis {

std::vector<std::vector<uint32_t>> CallTrees(const Program& program, const std::vector<uint32_t>& roots) {
  absl::flat_hash_map<uint32_t, uint32_t> by_entry;
  for (uint32_t index = 0; index < program.functions.size(); ++index)
    by_entry[program.functions[index].entry()] = index;
  std::vector<std::vector<uint32_t>> trees;
  for (const uint32_t root : roots) {
    std::vector<uint32_t>& tree = trees.emplace_back(1, root);
    absl::flat_hash_set<uint32_t> seen = {root};
    for (size_t next = 0; next < tree.size(); ++next) {
      for (const Block& block : program.functions[tree[next]].blocks) {
        for (uint32_t at = block.begin; at < block.end; ++at) {
          const auto callee = by_entry.find(program.instructions[at].target);
          if (callee != by_entry.end() && seen.insert(callee->second).second) tree.push_back(callee->second);
        }
      }
    }
  }
  return trees;
}

}  // namespace wavecnt::inline analysis
