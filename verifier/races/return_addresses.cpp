#include "verifier/races/return_addresses.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>

#include "analysis/call_trees.h"
#include "analysis/graph.h"
#include "lanes/cells.h"

namespace wavecnt::inline verifier {
namespace {

// A register, and its lane if it is a VGPR.
using Holder = std::pair<int, uint32_t>;

bool MayWriteRegister(const Operation& op, int reg) {
  return std::ranges::any_of(op.operands,
                             [&](const Operand& operand) { return operand.written && ReachOf(operand).Contains(reg); });
}

// Where the word was before an instruction that writes its register. Nothing if that does more than move it.
std::optional<Holder> HolderBefore(const Operation& op, Holder holder, uint32_t wave_size) {
  const std::optional<Holder> lane = NamedLane(op, wave_size);
  if (!lane) return std::nullopt;
  if (op.Is(Special::kReadLane)) return lane;
  if (lane != holder) return holder;
  const RegisterRange source = op.Find(Role::kSource0);
  return source.empty() ? std::nullopt : std::optional(Holder(source.first, 0));
}

// For one word of the address that the block returns to.
uint32_t ChangeOfWord(const Program& program, const std::vector<Block>& blocks,
                      const std::vector<std::vector<uint32_t>>& predecessors, uint32_t returning, int word) {
  const uint32_t the_return = blocks[returning].end - 1;
  const auto is_its_call = [&](uint32_t at, Holder holder) {
    return program.op(at).IsCall() && holder.first == program.op(at).Find(Role::kDestination).first + word &&
           std::ranges::all_of(blocks[returning].successors,
                               [&](Edge edge) { return blocks[edge.block].begin == at + 1; });
  };
  absl::flat_hash_set<std::pair<uint32_t, Holder>> seen;
  std::vector<std::pair<uint32_t, Holder>> work = {
      {returning, Holder(program.op(the_return).Find(Role::kSource0).first + word, 0)}};
  while (!work.empty()) {
    auto [block, holder] = work.back();
    work.pop_back();
    if (!seen.emplace(block, holder).second) continue;
    bool is_made = false;
    for (uint32_t at = blocks[block].end; !is_made && at-- > blocks[block].begin;) {
      if (!MayWriteRegister(program.op(at), holder.first)) continue;
      is_made = is_its_call(at, holder);
      const std::optional<Holder> before =
          is_made ? holder : HolderBefore(program.op(at), holder, static_cast<uint32_t>(program.target.wave_size));
      if (!before) return at;
      holder = *before;
    }
    if (is_made) continue;
    if (block == 0) return the_return;
    for (const uint32_t before : predecessors[block]) work.emplace_back(before, holder);
  }
  return kNowhere;
}

}  // namespace

uint32_t ChangeOfReturnAddress(const Program& program, const std::vector<Block>& blocks) {
  std::vector<std::vector<uint32_t>> predecessors;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const Transfer transfer = program.instructions[blocks[block].end - 1].transfer;
    if ((transfer != Transfer::kReturn && transfer != Transfer::kSubroutineReturn) || !EntersCallee(blocks[block]))
      continue;
    if (predecessors.empty()) predecessors = Predecessors(blocks);
    for (const int word : {0, 1}) {
      if (const uint32_t at = ChangeOfWord(program, blocks, predecessors, block, word); at != kNowhere) return at;
    }
  }
  return kNowhere;
}

}  // namespace wavecnt::inline verifier
