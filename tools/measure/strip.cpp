#include <fmt/core.h>

#include "analysis/load.h"
#include "measure/measure.h"
#include "verifier/fix/fix.h"
#include "verifier/fix/patch.h"

namespace wavecnt {
namespace {

bool IsOtherPadding(const Operation& op) { return op.IsPadding() && !IsCounterWait(op); }

}  // namespace

void CheckWaitsAreTight(Program& program, Tally& tally) {
  for (const auto [function, at] : Candidates(program, IsCounterWait)) {
    const Waits waits = program.op(at).waits;
    for (const Counter counter : waits.counters()) {
      const WaitOverride mutant(program, at, Loosened(program.target.family(), waits, counter));
      ++tally.counts["thresholds"];
      const Rules counter_rules = kDefaultRules - Rules{Rule::kMissingNop, Rule::kMissingWaitAlu, Rule::kUnchecked};
      if (!Verify(program, {function}, counter_rules).empty() ||
          !Verify(program, {function}, kDefaultRules - Rules{Rule::kUnchecked}).empty())
        continue;
      // A direct load to LDS is waited for whole, though the rule's test would pass with less.
      if (program.traits.Has(Trait::kLoadsToLds) && counter != Counter::kDs && counter != Counter::kKm) {
        ++tally.counts["thresholds: held for a direct load to LDS"];
      } else {
        tally.failures.push_back(fmt::format("{}:{}: after repair, {} could be looser", program.path(),
                                             program.line(at), CounterName(program.target.family(), counter)));
      }
    }
  }
}

std::string StripAndFix(const Program& program, Stripped kind, Tally& tally) {
  const auto wanted = kind == Stripped::kCounterWaits ? IsCounterWait : IsOtherPadding;
  Patch patch;
  for (const Candidate candidate : Candidates(program, wanted)) patch.replacements[candidate.instruction] = "";
  const FixOptions options;
  Fixed fixed = FixWaits(ReadProgram({program.path(), ApplyPatch(program, patch)}, options.read), options);
  std::string text = fixed.program.sources->files.front().text;

  for (const std::string_view group : {program.target.gpu->name, std::string_view("all")}) {
    tally.counts[fmt::format("{}: the compiler's", group)] += std::ssize(patch.replacements);
    tally.counts[fmt::format("{}: ours", group)] += std::ssize(Candidates(fixed.program, wanted));
  }
  ++tally.counts["files"];
  for (const Finding& finding : fixed.remaining) {
    if (finding.rule == Rule::kUnchecked) continue;
    tally.failures.push_back(fmt::format("{}:{}: after repair, {} remains {}", program.path(),
                                         fixed.program.line(finding.instruction), RuleName(finding.rule),
                                         fixed.refusals.empty() ? "" : fixed.refusals.front()));
    break;
  }
  if (kind == Stripped::kCounterWaits) CheckWaitsAreTight(fixed.program, tally);
  if (FixWaits(std::move(fixed.program), options).program.sources->files.front().text != text) {
    tally.failures.push_back(program.path() + ": a second repair changes it again");
  }
  return text;
}

}  // namespace wavecnt
