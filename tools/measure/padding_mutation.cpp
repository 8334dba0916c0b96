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

// Whether nothing that is known needs it, by the perf rules, which ask that of all the padding at once.
bool IsCalledNeedless(const Program& program, Candidate candidate) {
  const std::vector<Finding> needless = Verify(program, {candidate.function}, Rules{Rule::kRedundantNop});
  return std::ranges::count(needless, candidate.instruction, &Finding::instruction) > 0;
}

// What explains most survivors: the instruction before or after them.
std::string_view Reason(const Program& program, Candidate dropped) {
  const uint32_t at = dropped.instruction;
  if (program.op(at).Is(Special::kDelay)) {
    const std::vector<Finding> redundant = Verify(program, {dropped.function}, Rules{Rule::kRedundantDelayAlu});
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

void CheckPaddingIsMissed(Tally& tally) {
  constexpr int64_t kFewestMutants = 10;
  constexpr int64_t kLeastPercent = 25;
  for (const Kind& kind : kKinds) {
    const auto mutants = tally.counts.find(fmt::format("{} all", kind.name));
    if (mutants == tally.counts.end() || mutants->second < kFewestMutants) continue;
    const int64_t reported = tally.counts[fmt::format("{} all: reported", kind.name)];
    if (100 * reported < kLeastPercent * mutants->second)
      tally.failures.push_back(
          fmt::format("only {} of {} dropped {} are reported", reported, mutants->second, kind.name));
  }
}

void MutatePadding(const Program& program, int mutants_of_each_kind, Random& random, Tally& tally) {
  for (const Kind& kind : kKinds) {
    for (const Candidate candidate : Sample(Candidates(program, kind.wanted), mutants_of_each_kind, random)) {
      if (program.Following(candidate.instruction) == kNowhere) continue;
      const bool delays = program.op(candidate.instruction).Is(Special::kDelay);
      const bool reported = CountFindings(Mutant(program, candidate, std::nullopt).program, 0, delays) >
                            CountFindings(program, candidate.function, delays);
      for (const std::string_view group : {program.target.gpu->name, std::string_view("all")}) {
        ++tally.counts[fmt::format("{} {}", kind.name, group)];
        tally.counts[fmt::format("{} {}: reported", kind.name, group)] += reported ? 1 : 0;
      }
      if (reported && !delays && IsCalledNeedless(program, candidate)) {
        tally.failures.push_back(fmt::format("{}:{}: this {} is called needless, and its loss is a fault",
                                             program.path(), program.line(candidate.instruction), kind.name));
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
