#include "driver/run/code_prints.h"

#include <absl/container/flat_hash_map.h>

#include "analysis/call_trees.h"
#include "kernel/code_image.h"
#include "kernel/input_error.h"
#include "support/random.h"

namespace wavecnt::inline driver {
namespace {

struct OwnCodePrint {
  uint64_t code = 0;
  bool makes_address = false;
};

OwnCodePrint PrintWithoutCallees(const Program& program, const CodeImage& image, const Function& function) {
  OwnCodePrint print;
  const auto add = [&](uint64_t number) { print.code = Mix(print.code + number + 1); };
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Instruction& instruction = program.instructions[at];
      const Operation& op = *instruction.op;
      if (op.IsPadding()) continue;
      const bool makes_address = instruction.pc_relative || instruction.makes_address || instruction.has_symbol;
      print.makes_address = print.makes_address || makes_address;
      // A distance changes with what lies between. It is the first half of a branch, and an address's literal.
      std::string_view bytes = std::string_view(image.bytes()).substr(image.OffsetOf(at), op.size);
      if (op.HasBranchOffset()) bytes.remove_prefix(std::min<size_t>(2, bytes.size()));
      add(std::hash<std::string_view>()(makes_address ? bytes.substr(0, 4) : bytes));
    }
    add(block.successors.size());
    for (const Edge edge : block.successors) add(2 * uint64_t{edge.block} + (edge.taken ? 1 : 0));
  }
  return print;
}

}  // namespace

std::vector<std::optional<CodePrint>> CodePrintsOf(const Program& program, const std::vector<uint32_t>& functions) {
  std::optional<CodeImage> image;
  try {
    image.emplace(program, 0);
  } catch (const InputError&) {
    return std::vector<std::optional<CodePrint>>(functions.size());
  }
  absl::flat_hash_map<uint32_t, OwnCodePrint> own;
  for (const uint32_t index : functions) own[index] = PrintWithoutCallees(program, *image, program.functions[index]);
  const uint64_t whole = std::hash<std::string>()(image->bytes());
  std::vector<std::optional<CodePrint>> prints;
  for (const std::vector<uint32_t>& tree : CallTrees(program, functions)) {
    CodePrint print = {.code = std::hash<std::string_view>()(program.target.gpu->name)};
    for (const uint32_t index : tree) {
      print.code = Mix(print.code + own[index].code);
      // Code that is not followed may be anywhere in the object too.
      if (own[index].makes_address || !program.functions[index].gaps.empty()) print.data = whole;
    }
    prints.emplace_back(print);
  }
  return prints;
}

}  // namespace wavecnt::inline driver
