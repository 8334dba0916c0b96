#include "verifier/fix/apply.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "kernel/text/assemble_line.h"

namespace wavecnt::inline verifier {
namespace {

class Copier {
 public:
  explicit Copier(const Patch& patch) : patch_(patch), source_(patch.program()), program_(edited_.program) {
    program_.original = source_.original == nullptr ? &source_ : source_.original;
    program_.target = source_.target;
    program_.sources = source_.sources;
    program_.link = source_.link;
    program_.traits = source_.traits;
    program_.specials = source_.specials;
    program_.units = source_.units;
  }

  // `instructions` are in order.
  Edited Copy(const std::vector<uint32_t>& instructions) && {
    program_.instructions.reserve(instructions.size());
    for (const uint32_t at : instructions) CopyOne(at);
    const auto landing = [&](uint32_t target) {
      return std::ranges::binary_search(instructions, target) ? edited_.Landing(target) : kNowhere;
    };
    for (uint32_t at = 0; at < program_.instructions.size(); ++at) {
      uint32_t& target = program_.instructions[at].target;
      if (target == kNowhere) continue;
      if (const std::span<const uint32_t> table = source_.TargetsOf(edited_.origin[at]); table.size() > 1)
        std::ranges::transform(table, std::back_inserter(program_.jump_tables[at]), landing);
      target = landing(target);
    }
    return std::move(edited_);
  }

 private:
  const Operation* Assembled(const std::string& line) {
    const Operation*& op = assembled_[line];
    if (op != nullptr) return op;
    Operation made = AssembleLine(program_.target, line);
    made.form = kNowhere;
    program_.specials.Add(made.special);
    program_.units.Add(made.unit);
    return op = program_.AddOfSameForm(std::move(made));
  }

  // What belongs to a place, and not to an instruction, goes to whatever now comes first there.
  void Emit(Instruction instruction, uint32_t origin, bool is_added) {
    instruction.is_target = place_.is_target;
    instruction.is_declared = place_.is_declared;
    instruction.variance = place_.variance;
    instruction.stops = false;
    if (instruction.annotation == 0) instruction.annotation = place_.annotation;
    place_ = {};
    program_.instructions.push_back(instruction);
    edited_.origin.push_back(origin);
    edited_.is_added.push_back(is_added);
  }

  void CopyOne(uint32_t at) {
    Instruction own = source_.instructions[at];
    const SiteChange& change = patch_.At(at);
    const auto add = [&](const std::vector<std::string>& lines) {
      for (const std::string& line : lines)
        Emit({.op = Assembled(line), .address = own.address, .location = own.location, .mode = own.mode}, at, true);
    };
    place_.is_target = place_.is_target || own.is_target;
    place_.is_declared = place_.is_declared || own.is_declared;
    place_.variance = std::max<Variance>(place_.variance, own.variance);
    add(change.before);
    const bool is_last = source_.FallThrough(at) == kNowhere || source_.instructions[at + 1].is_declared;
    // A function's last instruction stays, so that whatever leads to it still leads somewhere.
    if (change.Deletes() && !is_last) {
      if (own.annotation != 0) place_.annotation = own.annotation;
      return;
    }
    if (change.instead && !change.Deletes()) own.op = Assembled(*change.instead);
    Emit(own, at, false);
    add(change.after);
    program_.instructions.back().stops = source_.FallThrough(at) == kNowhere;
  }

  const Patch& patch_;
  const Program& source_;
  Edited edited_;
  Program& program_;
  Instruction place_;
  absl::flat_hash_map<std::string, const Operation*> assembled_;
};

// A block that held only padding may be gone. It fell through to one other, which takes its place.
std::vector<Block> EditedBlocks(const Edited& edited, const std::vector<Block>& blocks) {
  std::vector<Block> kept;
  std::vector<uint32_t> number(blocks.size(), kNowhere);
  for (size_t index = 0; index < blocks.size(); ++index) {
    const Block block = {edited.Landing(blocks[index].begin), edited.Landing(blocks[index].end),
                         blocks[index].successors};
    if (block.begin == block.end) continue;
    number[index] = static_cast<uint32_t>(kept.size());
    kept.push_back(block);
  }
  for (Block& block : kept) {
    for (Edge& edge : block.successors) {
      while (number[edge.block] == kNowhere) edge.block = blocks[edge.block].successors.front().block;
      edge.block = number[edge.block];
    }
  }
  return kept;
}

void AddFunction(const Function& function, Edited& edited) {
  Function copy = {function.name, function.callable, function.descriptor, EditedBlocks(edited, function.blocks),
                   function.gaps};
  for (Gap& gap : copy.gaps) gap.instruction = edited.Landing(gap.instruction + 1) - 1;
  edited.program.functions.push_back(std::move(copy));
}

void SortUnique(std::vector<uint32_t>& instructions) {
  if (!std::ranges::is_sorted(instructions)) std::ranges::sort(instructions);
  instructions.erase(std::ranges::unique(instructions).begin(), instructions.end());
}

}  // namespace

uint32_t Edited::Landing(uint32_t instruction) const {
  return static_cast<uint32_t>(std::ranges::lower_bound(origin, instruction) - origin.begin());
}

Edited Apply(const Patch& patch) {
  std::vector<uint32_t> all(patch.program().instructions.size());
  std::iota(all.begin(), all.end(), 0);
  Edited edited = Copier(patch).Copy(all);
  for (const Function& function : patch.program().functions) AddFunction(function, edited);
  return edited;
}

Edited Apply(const Patch& patch, const Function& function) {
  std::map<uint32_t, uint32_t> ranges;
  for (const Block& block : function.blocks) ranges[block.begin] = std::max(ranges[block.begin], block.end);
  std::vector<uint32_t> instructions;
  for (const auto& [begin, end] : ranges) {
    for (uint32_t at = begin; at < end; ++at) instructions.push_back(at);
  }
  SortUnique(instructions);
  Edited edited = Copier(patch).Copy(instructions);
  AddFunction(function, edited);
  return edited;
}

Edited Apply(const Patch& patch, std::vector<uint32_t>& path) {
  const Program& program = patch.program();
  std::vector<uint32_t> instructions = path;
  // Only what follows a branch shows whether it was taken.
  for (const uint32_t at : path) {
    if (program.op(at).flow != Flow::kNext && program.Following(at) != kNowhere) instructions.push_back(at + 1);
  }
  SortUnique(instructions);
  Edited edited = Copier(patch).Copy(instructions);
  for (const uint32_t at : std::exchange(path, {})) {
    for (uint32_t now = edited.Landing(at); now < edited.origin.size() && edited.origin[now] == at; ++now)
      path.push_back(now);
  }
  return edited;
}

}  // namespace wavecnt::inline verifier
