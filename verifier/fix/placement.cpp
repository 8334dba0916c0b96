#include "verifier/fix/placement.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavecnt {
namespace {

// Every generation takes an s_nop this long.
constexpr int kLongestNop = 8;
constexpr uint32_t kLongestClause = 64;

// The instruction that always runs just before `at`, if it was written along with it.
uint32_t Neighbour(const Program& program, uint32_t at) {
  if (at == 0 || program.instructions[at].is_target || program.Following(at - 1) != at) return kNowhere;
  const Instruction& before = program.instructions[at - 1];
  const bool together = before.location.expansion == program.instructions[at].location.expansion && !before.inside_data;
  return together ? at - 1 : kNowhere;
}

void MergeIntoNeighbours(const Program& program, const Sites& sites, uint32_t at, Repair& repair, Patch& patch) {
  const Family family = program.target.family();
  for (at = Neighbour(program, at); at != kNowhere && program.op(at).IsPadding(); at = Neighbour(program, at)) {
    const Operation& op = program.op(at);
    if (!sites.IsLiteral(at) || patch.replacements.contains(sites.Of(at))) continue;
    const Counters fields = CountersOfEncoding(family, op.wait_encoding, op.wait_counter);
    if (repair.waits.counters().HasAny(fields)) {
      Waits merged = op.waits;
      merged.Require(repair.waits.Only(fields));
      patch.replacements[sites.Of(at)] = SpellWait(family, op.wait_encoding, merged);
      repair.waits = repair.waits.Only(repair.waits.counters() - fields);
    } else if (op.Is(Special::kNop) && repair.wait_states > 0 && op.immediate + repair.wait_states < kLongestNop) {
      patch.replacements[sites.Of(at)] = fmt::format("s_nop {}", op.immediate + repair.wait_states);
      repair.wait_states = 0;
    }
  }
}

// A clause holds two instructions at least.
void EndClauseBefore(const Program& program, const Sites& sites, uint32_t at, Patch& patch) {
  const uint32_t clause = EnclosingClause(program, at);
  if (clause == kNowhere || !sites.IsLiteral(clause) || patch.replacements.contains(sites.Of(clause))) return;
  const uint32_t length = at - clause - 1;
  const auto other_bits = static_cast<uint32_t>(program.op(clause).immediate) & ~(kLongestClause - 1);
  patch.replacements[sites.Of(clause)] = length < 2 ? "" : fmt::format("s_clause {:#x}", other_bits | (length - 1));
}

}  // namespace

uint32_t InsertionPoint(const Program& program, uint32_t consumer) {
  for (uint32_t before = Neighbour(program, consumer); before != kNowhere; before = Neighbour(program, consumer)) {
    if (!program.op(before).Is(Special::kDelay) && !program.op(before).Is(Special::kClause)) break;
    consumer = before;
  }
  return consumer;
}

uint32_t EnclosingClause(const Program& program, uint32_t instruction) {
  if (!program.target.Has(Capability::kHardClauses)) return kNowhere;
  for (uint32_t distance = 1; distance <= std::min(instruction, kLongestClause); ++distance) {
    const Operation& op = program.op(instruction - distance);
    if (op.flow != Flow::kNext) break;
    if (!op.Is(Special::kClause)) continue;
    return distance <= (static_cast<uint32_t>(op.immediate) & (kLongestClause - 1)) + 1 ? instruction - distance
                                                                                        : kNowhere;
  }
  return kNowhere;
}

void PlaceRepair(const Program& program, const Sites& sites, uint32_t at, const Repair& repair, Patch& patch) {
  Repair rest = repair;
  MergeIntoNeighbours(program, sites, at, rest, patch);
  if (rest.empty()) return;
  std::ranges::move(SpellRepair(program.target.family(), rest), std::back_inserter(patch.insertions[sites.Of(at)]));
  EndClauseBefore(program, sites, at, patch);
}

// A change in a macro would have to suit every expansion, so only text that gives one instruction is tuned.
bool CanEdit(const Program& program, const Sites& sites, std::span<const Edit> edits) {
  return std::ranges::all_of(edits, [&](const Edit& edit) {
    const bool adds = edit.kind == Edit::Kind::kBefore || edit.kind == Edit::Kind::kAfter;
    if (!adds || program.op(edit.instruction).Is(Special::kWait)) return sites.CanRewrite(edit.instruction);
    return sites.Obstacle(edit.instruction).empty() && !program.instructions[edit.instruction].is_data &&
           sites.Members(sites.Of(edit.instruction)).size() == 1;
  });
}

Patch PatchFor(const Program& program, std::span<const Edit> edits) {
  const Family family = program.target.family();
  Patch patch;
  for (const auto& [at, edited] : CombineEdits(program, edits)) {
    if (edited.removed && !edited.after.empty()) {
      patch.replacements[at] = SpellWaits(family, edited.after).front();
      continue;
    }
    if (edited.removed) {
      patch.replacements[at] = "";
    } else if (edited.waits) {
      patch.replacements[at] = SpellWaits(family, *edited.waits).front();
    } else if (edited.delay) {
      patch.replacements[at] = SpellDelay(*edited.delay);
    }
    if (!edited.after.empty()) patch.appendages[at] = SpellWaits(family, edited.after);
    const uint32_t point = InsertionPoint(program, at);
    for (std::string& line : SpellWaits(family, edited.before)) patch.insertions[point].push_back(std::move(line));
  }
  return patch;
}

std::vector<std::string> SpellRepair(Family family, const Repair& repair) {
  std::vector<std::string> lines = SpellWaits(family, repair.waits);
  lines.insert(lines.end(), repair.instructions.begin(), repair.instructions.end());
  lines.insert(lines.end(), static_cast<size_t>(repair.vector_nops), "v_nop");
  for (int left = repair.wait_states; left > 0; left -= kLongestNop) {
    lines.push_back(fmt::format("s_nop {}", std::min(left, kLongestNop) - 1));
  }
  if (!repair.delays.empty()) {
    lines.push_back(SpellDelay({repair.delays.front(), repair.delays.size() > 1 ? repair.delays[1] : DelayId{}}));
  }
  return lines;
}

}  // namespace wavecnt
