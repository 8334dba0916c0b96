#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "measure/measure.h"
#include "verifier/verify.h"

namespace wavecnt {
namespace {

struct Kind {
  std::string_view name;
  bool (*wanted)(const Operation&);
};

constexpr auto kKinds = std::to_array<Kind>({
    {"s_nop", [](const Operation& op) { return op.Is(Special::kNop); }},
    {"v_nop", [](const Operation& op) { return op.Is(Special::kVectorNop); }},
    {"s_wait_alu", [](const Operation& op) { return op.wait_encoding == WaitEncoding::kAlu; }},
    {"s_delay_alu", [](const Operation& op) { return op.Is(Special::kDelay); }},
});

// An ALU wait or a nop may lie within a delay's reach, so its loss must show as a fault of its own.
size_t CountFindings(const Program& program, uint32_t function, bool delays) {
  return Verify(program, {function},
                delays ? Rules{Rule::kMissingDelayAlu} : Rules{Rule::kMissingNop, Rule::kMissingWaitAlu})
      .size();
}

// Reading the text again for each mutant would take minutes, so the instruction is cut from the program itself.
size_t CountFindingsWithout(Program& program, Candidate dropped, bool delays) {
  Function& function = program.functions[dropped.function];
  const std::vector<Block> blocks = function.blocks;
  const auto place = program.instructions.begin() + dropped.instruction;
  const Instruction instruction = *place;
  const bool next_was_target = place[1].is_target;
  place[1].is_target = next_was_target || instruction.is_target;
  program.instructions.erase(place);
  for (Block& block : function.blocks) {
    block.begin -= block.begin > dropped.instruction ? 1 : 0;
    block.end -= block.end > dropped.instruction ? 1 : 0;
  }
  const size_t count = CountFindings(program, dropped.function, delays);
  program.instructions.insert(program.instructions.begin() + dropped.instruction, instruction)[1].is_target =
      next_was_target;
  function.blocks = blocks;
  return count;
}

// What explains most survivors: the instruction before or after them.
std::string_view Reason(const Program& program, Candidate dropped) {
  const uint32_t at = dropped.instruction;
  if (program.op(at).Is(Special::kDelay)) {
    const std::vector<Finding> redundant = Verify(program, {dropped.function}, {Rule::kRedundantDelayAlu});
    return std::ranges::count(redundant, at, &Finding::instruction) > 0 ? "reported as redundant" : "other";
  }
  if (!program.op(at).Is(Special::kNop) || at == 0) return "other";
  const Operation& before = program.op(at - 1);
  if (program.op(at + 1).Has(Trait::kCarryIn)) return "before a carry-in";
  if (before.IsValu() && program.sources->Statement(program.instructions[at - 1].location).starts_with("v_pk_"))
    return "after a packed instruction";
  return before.Is(Special::kNop) || program.op(at + 1).Is(Special::kNop) ? "beside another nop" : "other";
}

}  // namespace

void MutatePadding(Program& program, int mutants_of_each_kind, Random& random, Tally& tally) {
  for (const Kind& kind : kKinds) {
    for (const Candidate candidate : Sample(Candidates(program, kind.wanted), mutants_of_each_kind, random)) {
      if (program.Following(candidate.instruction) == kNowhere) continue;
      const bool delays = program.op(candidate.instruction).Is(Special::kDelay);
      const bool reported =
          CountFindingsWithout(program, candidate, delays) > CountFindings(program, candidate.function, delays);
      for (const std::string_view group : {program.target.gpu->name, std::string_view("all")}) {
        ++tally.counts[fmt::format("{} {}", kind.name, group)];
        tally.counts[fmt::format("{} {}: reported", kind.name, group)] += reported ? 1 : 0;
      }
      if (reported) continue;
      const std::string_view reason = Reason(program, candidate);
      ++tally.counts[fmt::format("{} all: survives, {}", kind.name, reason)];
      tally.details.push_back(fmt::format("{}:{}: {} survives, {}", program.path(), program.line(candidate.instruction),
                                          kind.name, reason));
    }
  }
}

}  // namespace wavecnt
