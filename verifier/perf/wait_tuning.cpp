#include "verifier/perf/wait_tuning.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/aperture.h"
#include "analysis/graph.h"
#include "analysis/known_forms.h"
#include "analysis/loops.h"
#include "verifier/fix/sites.h"
#include "verifier/perf/address_trials.h"
#include "verifier/perf/advice.h"
#include "verifier/perf/fault_trials.h"
#include "verifier/perf/hoisting.h"
#include "verifier/perf/padding_use.h"
#include "verifier/perf/sinking.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kMostRounds = 4;

// The blocks from a header to its last latch, numbered from 0. Nothing if there is another way in, as there is from a
// part of an inner loop that comes after that latch.
std::vector<Block> BlocksOfLoop(const Function& function, const std::vector<std::vector<uint32_t>>& predecessors,
                                uint32_t header, uint32_t last_latch) {
  std::vector<Block> blocks;
  for (uint32_t index = header; index <= last_latch; ++index) {
    if (index > header && (predecessors[index].front() < header || predecessors[index].back() > last_latch)) return {};
    Block& block = blocks.emplace_back(Block{function.blocks[index].begin, function.blocks[index].end, {}});
    for (const Edge edge : function.blocks[index].successors) {
      if (edge.block >= header && edge.block <= last_latch)
        block.successors.push_back({edge.block - header, edge.taken});
    }
  }
  return blocks;
}

// `flushed` is what could be done in the loop if the counter were drained after the instruction `last`.
void ReportLoop(const Check& check, uint32_t last, Counter counter, const Moves& usual, const Moves& flushed,
                Findings& findings) {
  const Program& program = check.program;
  const Waits flush = Waits::Zero({counter});
  Finding finding = {.rule = Rule::kLoopWait, .severity = Severity::kPerf, .producer = last};
  const bool runs_on = program.op(last).flow == Flow::kNext;
  finding.edits = {runs_on ? Edit{last, AppendWait{flush}} : Edit{last, AddWait{flush}, last}};
  for (const auto& [key, move] : flushed) {
    const auto before = usual.find(key);
    if (key.second != counter || !check.Wants(Rule::kLoopWait, key.first)) continue;
    if (finding.message.empty() && (before == usual.end() || before->second != move)) {
      finding.instruction = key.first;
      finding.message = AdviceForLoop(program, move);
    }
    finding.edits.insert(finding.edits.end(), move.edits.begin(), move.edits.end());
  }
  finding.producer_note =
      fmt::format("wait for {} to be 0 here, on the way into the loop", CounterName(program.target.family(), counter));
  if (!finding.message.empty()) findings.push_back(std::move(finding));
}

void CheckLoops(const Check& check, const WaitEffects& effects, const std::set<uint32_t>& pinned,
                const std::set<uint32_t>& in_doubt, Findings& findings) {
  const Reach reach = {.in_doubt = in_doubt};
  const Function& function = check.function;
  const LoopNest nest(function.blocks);
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(function.blocks);
  std::optional<Moves> usual;
  for (uint32_t header = 0; header < function.blocks.size(); ++header) {
    const uint32_t preheader = nest.preheader[header];
    if (preheader == kNowhere || nest.height[header] > kHighestTunedLoop) continue;
    // A flush before a call would miss what the callee leaves in flight.
    const uint32_t last = function.blocks[preheader].end - 1;
    if (!kLocalTransfers.Has(check.program.instructions[last].transfer)) continue;
    const std::vector<Block> loop = BlocksOfLoop(function, predecessors, header, nest.last_latch[header]);
    const WaitEffects::State entering = effects.After(preheader);
    for (const Counter counter : TunedCounters(check.rules)) {
      if (loop.empty() || !entering.outstanding.CanStall(counter, 0)) continue;
      if (!usual) usual = SinkWaits(check, effects, reach).moves;
      const Moves flushed =
          SinkWaits(check, WaitEffects(check, loop, pinned, effects.Flushed(entering, counter)), reach).moves;
      ReportLoop(check, last, counter, *usual, flushed, findings);
    }
  }
}

// Only a verdict with no assumption and no race is a ground to loosen a wait by addresses.
bool IsFreeOfRaces(const Check& check, FunctionAnalyses& analyses) {
  return check.is_lds_settled &&
         std::ranges::count(analyses.Races(check.rules).findings, Rule::kLdsRace, &Finding::rule) == 0;
}

Findings TuneWaits(const Check& check, FunctionAnalyses& analyses, const std::set<uint32_t>& pinned,
                   const std::set<uint32_t>& in_doubt) {
  Findings findings;
  const WaitEffects effects(check, check.function.blocks, pinned);
  // Under another setting, any label may be reached from anywhere.
  const Reach reach = {.crosses_blocks = check.rules.assumes_plain && !check.program.sources->has_variance,
                       .in_doubt = in_doubt};
  Moves moves = check.program.traits.Has(Trait::kLoadsToLds) && IsFreeOfRaces(check, analyses)
                    ? MovesByAddresses(check, effects, reach)
                    : SinkWaits(check, effects, reach).moves;
  for (auto& [threshold, move] : moves) {
    if (!check.Wants(RuleOfMove(move), move.wait())) continue;
    findings.push_back({.rule = RuleOfMove(move),
                        .severity = Severity::kPerf,
                        .instruction = move.wait(),
                        .message = Advice(check.program, move),
                        .edits = std::move(move.edits)});
  }
  if (check.rules.Has(Rule::kExcessiveWait)) HoistWaits(check, effects, pinned, in_doubt, findings);
  if (check.rules.Has(Rule::kLoopWait)) CheckLoops(check, effects, pinned, in_doubt, findings);
  return findings;
}

// The waits whose counts are written with a symbol, among those that move with other waits.
std::set<uint32_t> WaitsWithSymbols(const Program& program, const Findings& findings) {
  const Sites sites = Sites::EachAlone(program);
  std::set<uint32_t> waits;
  for (const Finding& finding : findings) {
    if (program.sources->format != Sources::Format::kAssembly || finding.rule == Rule::kLoopWait ||
        std::ranges::count_if(finding.edits, &Edit::Loosens) < 2)
      continue;
    for (const Edit& edit : finding.edits) {
      if (edit.Loosens() && !sites.IsLiteral(edit.instruction)) waits.insert(edit.instruction);
    }
  }
  return waits;
}

}  // namespace

// One wait that a hazard needs, or that is written with a symbol, would hold back all that move with it, so they are
// planned again around it.
void CheckTuning(const Check& check, FunctionAnalyses& analyses, Findings& findings) {
  if (FirstUnknownForm(check.program, check.function) != kNowhere ||
      MayMistakeFlatForGlobal(check.program, check.function))
    return;
  const bool tunes_waits = check.rules.HasAny({Rule::kRedundantWait, Rule::kExcessiveWait, Rule::kLoopWait});
  const std::set<uint32_t> in_doubt = tunes_waits ? InstructionsInDoubt(check) : std::set<uint32_t>();
  std::set<uint32_t> pinned;
  for (int round = 1;; ++round) {
    Findings own = tunes_waits ? TuneWaits(check, analyses, pinned, in_doubt) : Findings();
    if (own.empty() && !check.rules.Has(Rule::kRedundantNop)) return;
    std::set<uint32_t> staying = WaitsWithSymbols(check.program, own);
    staying.merge(CheckPaddingUse(check, analyses.whole().hazards(), own));
    if (staying.empty() || round == kMostRounds) {
      DropWhatBringsFaults(check, analyses.whole().hazards(), own);
      std::ranges::move(own, std::back_inserter(findings));
      return;
    }
    pinned.merge(staying);
  }
}

}  // namespace wavecnt::inline verifier
