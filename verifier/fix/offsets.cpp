#include "verifier/fix/offsets.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/load.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

// Where each instruction has gone. A jump to it lands on what was inserted before it.
class Moves {
 public:
  Moves(const Program& program, const Sites& sites, const Patch& patch) {
    uint32_t next = 0;
    for (uint32_t at = 0; at < program.instructions.size(); ++at) {
      landing_.push_back(next);
      next += static_cast<uint32_t>(patch.InsertedAt(sites.Of(at)));
      moved_.push_back(next);
      next += static_cast<uint32_t>(patch.AppendedTo(sites.Of(at))) + (patch.Deletes(sites.Of(at)) ? 0 : 1);
    }
    count_ = next;
  }

  uint32_t count() const { return count_; }
  uint32_t Moved(uint32_t at) const { return moved_[at]; }
  uint32_t Landing(uint32_t at) const { return at == kNowhere || landing_[at] == count_ ? kNowhere : landing_[at]; }

 private:
  std::vector<uint32_t> moved_;
  std::vector<uint32_t> landing_;
  uint32_t count_ = 0;
};

Program Reread(const Program& program, const Patch& patch, const ReadOptions& options) {
  const SourceFile& file = program.sources->files.front();
  return ReadProgram({file.path, ApplyPatch(program, patch), file.encoding}, options);
}

int64_t Distance(const Program& program, uint32_t from, uint32_t to) {
  return static_cast<int64_t>(program.instructions[to].address - program.instructions[from].NextAddress());
}

// The statement with its last operand replaced, if that is a plain number.
std::optional<std::string> WithLastNumber(std::string_view statement, int64_t value) {
  const size_t begin = statement.find_last_of(" \t,") + 1;
  if (!ParseInteger(statement.substr(begin))) return std::nullopt;
  return fmt::format("{}{}", statement.substr(0, begin), value);
}

// "f@rel32@lo+4" becomes "f@rel32@lo+8". The symbol must be in the last operand.
std::optional<std::string> WithLargerAddend(std::string_view statement, int64_t change) {
  const size_t specifier = statement.rfind('@');
  if (specifier == std::string_view::npos || statement.find(',', specifier) != std::string_view::npos)
    return std::nullopt;
  const size_t plus = statement.find('+', specifier);
  const std::optional<int64_t> addend =
      plus == std::string_view::npos ? std::nullopt : ParseInteger(Trim(statement.substr(plus + 1)));
  return fmt::format("{}{:+}", addend ? statement.substr(0, plus) : statement, addend.value_or(0) + change);
}

// An address made from the program counter and a bare number points at something that the text does not name.
bool AddsNumberToPc(const Program& program, uint32_t at) {
  const Operation& op = program.op(at);
  if (op.action.function != ScalarFunction::kAdd || program.instructions[at].has_symbol) return false;
  const uint32_t getpc = op.constants[0] || op.constants[1] ? program.PrecedingGetPc(at) : kNowhere;
  if (getpc == kNowhere) return false;
  const RegisterRange low = Registers(program.op(getpc).Find(Role::kDestination).first);
  for (uint32_t between = getpc + 1; between < at; ++between) {
    if (program.op(between).Writes(low) || program.op(between).flow != Flow::kNext) return false;
  }
  return op.Reads(low);
}

std::optional<Blocker> FindUnknownDistance(const Program& program) {
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      const Instruction& last = program.instructions[block.end - 1];
      for (uint32_t at = block.begin; at < block.end; ++at) {
        const bool is_followed = last.target != kNowhere && !last.op->HasBranchOffset();
        if (!is_followed && AddsNumberToPc(program, at))
          return Blocker{at, "an address here is a fixed distance from s_getpc"};
      }
      if (last.transfer == Transfer::kUnknown)
        return Blocker{block.end - 1, "a jump here may cross the edit, and its target is not known"};
    }
  }
  return std::nullopt;
}

class OffsetCorrector {
 public:
  OffsetCorrector(const Program& before, const Program& after, const Moves& moves)
      : before_(before), after_(after), moves_(moves), sites_(after) {}

  std::optional<Blocker> Run(Patch& corrections) const {
    std::map<uint32_t, std::string> texts;  // By site, so that all expansions must agree.
    for (uint32_t at = 0; at < before_.instructions.size(); ++at) {
      const Instruction& old = before_.instructions[at];
      const bool numeric_branch = old.op->HasBranchOffset() && !old.has_symbol && old.target != kNowhere;
      if (!numeric_branch && !old.pc_relative) continue;
      const uint32_t now = moves_.Moved(at);
      const std::string_view statement = after_.sources->Statement(after_.instructions[now].location);
      const std::optional<std::string> text = numeric_branch ? Branch(at, statement) : Addend(at, statement);
      const bool changes = text != statement;
      if (!text || texts.try_emplace(sites_.Of(now), *text).first->second != *text ||
          (changes && (old.is_data || !sites_.Obstacle(now).empty()))) {
        return Blocker{at, "a distance here crosses the edit and cannot be rewritten"};
      }
      if (changes) corrections.replacements[sites_.Of(now)] = *text;
    }
    return std::nullopt;
  }

 private:
  std::optional<std::string> Branch(uint32_t at, std::string_view statement) const {
    const uint32_t landing = moves_.Landing(before_.instructions[at].target);
    if (landing == after_.instructions[moves_.Moved(at)].target) return std::string(statement);
    if (landing == kNowhere) return std::nullopt;
    return WithLastNumber(statement, Distance(after_, moves_.Moved(at), landing) / 4);
  }

  std::optional<std::string> Addend(uint32_t at, std::string_view statement) const {
    const uint32_t getpc = before_.PrecedingGetPc(at);
    const int64_t change =
        getpc == kNowhere ? 0 : Distance(after_, moves_.Moved(getpc), moves_.Moved(at)) - Distance(before_, getpc, at);
    return change == 0 ? std::string(statement) : WithLargerAddend(statement, change);
  }

  const Program& before_;
  const Program& after_;
  const Moves& moves_;
  Sites sites_;
};

std::optional<Blocker> FindMisdirectedJump(const Program& before, const Program& after, const Moves& moves) {
  constexpr int64_t kBranchReach = int64_t{4} << 15;
  for (uint32_t at = 0; at < before.instructions.size(); ++at) {
    const Instruction& old = before.instructions[at];
    if (old.op->flow == Flow::kNext) continue;
    const Instruction& now = after.instructions[moves.Moved(at)];
    const auto landing = [&](uint32_t target) { return moves.Landing(target); };
    const bool same_targets = std::ranges::equal(before.TargetsOf(at), after.TargetsOf(moves.Moved(at)), {}, landing);
    if (now.target != moves.Landing(old.target) || now.transfer != old.transfer ||
        (before.jump_tables.contains(at) && !same_targets)) {
      return Blocker{at, "a jump here crosses the edit by a distance that cannot be rewritten"};
    }
    if (!old.op->HasBranchOffset() || now.target == kNowhere) continue;
    const int64_t distance = Distance(after, moves.Moved(at), now.target);
    if (distance != Distance(before, at, old.target) && (distance >= kBranchReach || distance < -kBranchReach)) {
      return Blocker{at, "the edit would put this branch's target out of its reach"};
    }
  }
  return std::nullopt;
}

}  // namespace

Patched PatchAndRead(const Program& program, const Sites& sites, const Patch& patch, const ReadOptions& options) {
  const EditCounts edits = CountEdits(patch);
  const bool moves_code = edits.inserted + edits.removed > 0;
  if (const std::optional<Blocker> blocker = moves_code ? FindUnknownDistance(program) : std::nullopt)
    return {{}, *blocker};
  const Moves moves(program, sites, patch);
  Program after = Reread(program, patch, options);
  if (after.instructions.size() != moves.count()) {
    const uint32_t site = patch.insertions.empty() ? 0 : patch.insertions.begin()->first;
    return {{}, {site, "the edit changes what else the text expands to"}};
  }
  Patch corrections;
  if (const std::optional<Blocker> blocker = OffsetCorrector(program, after, moves).Run(corrections))
    return {{}, *blocker};
  if (!corrections.empty()) after = Reread(after, corrections, options);
  if (const std::optional<Blocker> blocker = FindMisdirectedJump(program, after, moves)) return {{}, *blocker};
  return {std::move(after), {}};
}

}  // namespace wavecnt
