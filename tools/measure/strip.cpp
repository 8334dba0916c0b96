#include <fmt/core.h>

#include <algorithm>

#include "analysis/load.h"
#include "measure/measure.h"
#include "verifier/fix/fix.h"
#include "verifier/fix/patch.h"

namespace wavecnt {
namespace {

bool IsOtherPadding(const Operation& op) { return op.IsPadding() && !IsCounterWait(op); }

}  // namespace

void CheckWaitsAreTight(const Program& program, Tally& tally) {
  for (const auto [function, at] : Candidates(program, IsCounterWait)) {
    const Waits waits = program.op(at).waits;
    for (const Counter counter : waits.counters()) {
      const Edited mutant = Mutant(program, {function, at}, counter);
      ++tally.counts["thresholds"];
      const auto needs_edit = [&](Rules rules) {
        return std::ranges::any_of(Verify(mutant.program, {0}, rules),
                                   [](const Finding& f) { return !f.edits.empty(); });
      };
      if (needs_edit({Rule::kMissingWait}) || needs_edit(kDefaultRules)) continue;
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
  const Sites sites(program);
  Patch patch = {&sites};
  for (const Candidate candidate : Candidates(program, wanted)) {
    if (!program.instructions[candidate.instruction].is_fill) patch.ToChange(candidate.instruction).instead = "";
  }
  FixOptions options;
  options.rules = kDefaultFixRules - Rules{Rule::kErratum, Rule::kUnsetRegister};  // No padding cures those.
  const Program stripped = ReadProgram(PatchedFile(patch), options.read);
  const Fixed fixed = FixWaits(stripped, options);
  const Program repaired = ReadProgram(fixed.file, options.read);
  for (const std::string_view group : {program.target.gpu->name, std::string_view("all")}) {
    tally.counts[fmt::format("{}: the compiler's", group)] += std::ssize(patch.changes);
    tally.counts[fmt::format("{}: ours", group)] += std::ssize(Candidates(repaired, wanted));
  }
  ++tally.counts["files"];
  for (const Finding& finding : fixed.remaining) {
    // The generated programs share LDS with no care for barriers.
    if (finding.rule == Rule::kUnchecked || (finding.rule == Rule::kLdsRace && finding.edits.empty())) continue;
    tally.failures.push_back(fmt::format("{}:{}: after repair, {} remains {}", program.path(),
                                         stripped.line(finding.instruction), RuleName(finding.rule),
                                         fixed.refusals.empty() ? "" : fixed.refusals.front()));
    break;
  }
  if (kind == Stripped::kCounterWaits) CheckWaitsAreTight(repaired, tally);
  if (FixWaits(repaired, options).file.text != fixed.file.text) {
    tally.failures.push_back(program.path() + ": a second repair changes it again");
  }
  return fixed.file.text;
}

}  // namespace wavecnt
