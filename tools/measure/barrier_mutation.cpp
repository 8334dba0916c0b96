#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"
#include "measure/measure.h"
#include "verifier/races/race_check.h"

namespace wavecnt {
namespace {

bool Arrives(const Operation& op) { return op.ArrivesAtBarrier(); }

// Each wait on a counter that LDS accesses use, which only ALU instructions and padding part from a barrier.
std::vector<std::pair<Candidate, Counter>> WaitsBeforeBarriers(const Program& program) {
  std::vector<std::pair<Candidate, Counter>> waits;
  Counters wanted = {Counter::kDs, Counter::kAsync, Counter::kTensor};
  wanted.AddIf(program.traits.Has(Trait::kLoadsToLds) && !program.target.Has(Capability::kTranslationCounter),
               Counter::kLoad);
  for (const Candidate barrier : Candidates(program, Arrives)) {
    for (uint32_t at = barrier.instruction; at > 0 && !program.instructions[at].is_target;) {
      const Operation& op = program.op(--at);
      if (!op.IsPadding() && !op.IsValu() && !op.IsSalu()) break;
      const Counters fields = CountersOfEncoding(program.target.family(), op.wait_encoding, op.wait_counter);
      for (const Counter counter : op.waits.counters() & wanted & fields)
        waits.push_back({{barrier.function, at}, counter});
    }
  }
  return waits;
}

class BarrierMutator {
 public:
  BarrierMutator(const Program& program, Tally& tally) : program_(program), tally_(tally) {}

  void Try(Candidate candidate, std::optional<Counter> counter) {
    const RaceVerdict before = Check(program_, program_.functions[candidate.function]);
    // Where addresses are not known, no race is ever reported.
    if (before.coverage.resolved == 0) return;
    const Edited mutant = Mutant(program_, candidate, counter);
    RaceVerdict after = Check(mutant.program, mutant.program.functions.front());
    const bool is_caught = std::ranges::any_of(after.findings, [&](Finding& finding) {
      Renumber(finding, mutant.origin);
      return std::ranges::none_of(before.findings, [&](const Finding& old) {
        return old.instruction == finding.instruction && old.producer == finding.producer && old.edits == finding.edits;
      });
    });
    const std::string_view kind = counter ? "wait" : "barrier";
    const std::string_view verdict = is_caught                 ? "caught"
                                     : !after.is_settled       ? "survives a search that is not complete"
                                     : before.findings.empty() ? "survives, and a complete search finds no race"
                                                               : "survives, beside races that were there";
    ++tally_.counts[std::string(kind)];
    ++tally_.counts[fmt::format("{}: {}", kind, verdict)];
    if (!is_caught)
      tally_.details.push_back(
          fmt::format("{}: {}: {} {}", program_.path(), PlaceName(program_, candidate.instruction), kind, verdict));
  }

 private:
  static RaceVerdict Check(const Program& program, const Function& function) {
    return CheckRaces({program, function, Rules{Rule::kLdsRace, Rule::kBarrierMismatch}});
  }

  const Program& program_;
  Tally& tally_;
};

}  // namespace

void MutateBarriers(const Program& program, int mutants_of_each_kind, Random& random, Tally& tally) {
  BarrierMutator mutator(program, tally);
  for (const Candidate barrier : Sample(Candidates(program, Arrives), mutants_of_each_kind, random))
    mutator.Try(barrier, std::nullopt);
  std::vector<std::pair<Candidate, Counter>> waits = WaitsBeforeBarriers(program);
  for (int count = 0; count < mutants_of_each_kind && !waits.empty(); ++count) {
    std::swap(waits[random.Below(waits.size())], waits.back());
    mutator.Try(waits.back().first, waits.back().second);
    waits.pop_back();
  }
}

}  // namespace wavecnt
