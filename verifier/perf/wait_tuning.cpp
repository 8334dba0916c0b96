#include "verifier/perf/wait_tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/graph.h"
#include "analysis/loops.h"
#include "kernel/wording.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/padding_use.h"
#include "verifier/perf/sinking.h"
#include "verifier/races/race_check.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kMostRounds = 4;
constexpr size_t kMostStepsNamed = 4;

using Moves = std::map<Threshold, Move>;

Moves MovesOf(const Check& check, const WaitEffects& effects, Reach reach) {
  Moves moves;
  for (const auto& [wait, counter] : effects.idle())
    moves[{wait, counter}] = {counter, {{wait, SetThreshold{counter, Waits::kNone}}}};
  for (Move& move : SinkWaits(check, effects, reach)) moves[{move.wait(), move.counter}] = std::move(move);
  return moves;
}

int LimitOf(const Edit& edit, Counter counter) {
  return edit.Loosens() ? edit.As<SetThreshold>()->limit : edit.As<AddWait>()->waits[counter];
}

bool OnlyDrops(const Move& move) {
  return std::ranges::all_of(move.edits, [&](const Edit& edit) { return LimitOf(edit, move.counter) == Waits::kNone; });
}

std::string Advice(const Program& program, const Move& move) {
  const std::string_view counter = CounterName(program.target.family(), move.counter);
  const auto others = std::ranges::count_if(move.edits, &Edit::Loosens) - 1;
  const std::string company = others == 0   ? ""
                              : others == 1 ? "; 1 other wait changes with it"
                                            : fmt::format("; {} other waits change with it", others);
  if (OnlyDrops(move)) return fmt::format("nothing needs this wait on {}{}", counter, company);
  std::vector<std::string> steps;
  for (const Edit& edit : move.edits) {
    const int limit = LimitOf(edit, move.counter);
    if (limit == Waits::kNone) continue;
    steps.push_back(&edit == move.edits.data() ? fmt::format("{} here", limit)
                                               : fmt::format("{} {} {}", limit, edit.Loosens() ? "at" : "before",
                                                             PlaceName(program, edit.instruction)));
  }
  if (steps.size() > kMostStepsNamed + 1) {
    steps[kMostStepsNamed] = fmt::format("{} more steps", steps.size() - kMostStepsNamed);
    steps.resize(kMostStepsNamed + 1);
  }
  return fmt::format("it is enough to wait on {} for {}{}", counter, fmt::join(steps, ", then "), company);
}

// The blocks from a header to its last latch, numbered from 0. Nothing if there is another way in.
std::vector<Block> BlocksOfLoop(const Function& function, const std::vector<std::vector<uint32_t>>& predecessors,
                                uint32_t header, uint32_t last_latch) {
  std::vector<Block> blocks;
  for (uint32_t index = header; index <= last_latch; ++index) {
    if (index > header && predecessors[index].front() < header) return {};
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
  finding.edits = {program.op(last).flow == Flow::kNext ? Edit{last, AppendWait{flush}} : Edit{last, AddWait{flush}}};
  for (const auto& [key, move] : flushed) {
    const auto before = usual.find(key);
    if (key.second != counter || !check.Wants(Rule::kLoopWait, key.first)) continue;
    if (finding.message.empty() && (before == usual.end() || before->second != move)) {
      finding.instruction = key.first;
      finding.message =
          "only the first iteration needs a wait this strict; with a flush before the loop, " + Advice(program, move);
    }
    finding.edits.insert(finding.edits.end(), move.edits.begin(), move.edits.end());
  }
  finding.producer_note =
      fmt::format("wait for {} to be 0 here, on the way into the loop", CounterName(program.target.family(), counter));
  if (!finding.message.empty()) findings.push_back(std::move(finding));
}

void CheckLoops(const Check& check, const WaitEffects& effects, const std::set<uint32_t>& pinned, Findings& findings) {
  const Function& function = check.function;
  const LoopNest nest(function.blocks);
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(function.blocks);
  std::optional<Moves> usual;
  for (uint32_t header = 0; header < function.blocks.size(); ++header) {
    const uint32_t preheader = nest.preheader[header];
    if (preheader == kNowhere || nest.height[header] > kHighestTunedLoop) continue;
    const std::vector<Block> loop = BlocksOfLoop(function, predecessors, header, nest.last_latch[header]);
    const WaitEffects::State entering = effects.After(preheader);
    for (const Counter counter : TunedCounters(check.rules)) {
      if (loop.empty() || !entering.outstanding.CanStall(counter, 0)) continue;
      if (!usual) usual = MovesOf(check, effects, {});
      const Moves flushed = MovesOf(check, WaitEffects(check, loop, pinned, effects.Flushed(entering, counter)), {});
      ReportLoop(check, function.blocks[preheader].end - 1, counter, *usual, flushed, findings);
    }
  }
}

// Takes a direct load and an LDS access to share no byte, until the search for races shows that they may.
Moves MovesByAddresses(const Check& check, const WaitEffects& effects, const KernelIndex& kernels, Reach reach) {
  Moves cautious = MovesOf(check, effects, reach);
  if (!check.rules.assumes_plain || !check.is_lds_settled || !check.program.traits.Has(Trait::kLoadsToLds))
    return cautious;
  const Sites sites = Sites::EachAlone(check.program);
  std::set<uint32_t> sharing_bytes;
  reach.sharing_bytes = &sharing_bytes;
  for (int round = 0; round < kMostRounds; ++round) {
    Moves moves = MovesOf(check, effects, reach);
    if (moves == cautious) break;
    std::vector<Edit> edits;
    for (const auto& [threshold, move] : moves) edits.insert(edits.end(), move.edits.begin(), move.edits.end());
    const Edited edited = Apply(PlaceEdits(sites, edits), check.function);
    const std::optional<std::set<uint32_t>> racing =
        AccessesThatMayRace(edited.program, edited.program.functions.front(), kernels);
    if (!racing) break;
    if (racing->empty()) return moves;
    for (const uint32_t at : *racing) sharing_bytes.insert(edited.origin[at]);
  }
  return cautious;
}

Findings TuneWaits(const Check& check, const KernelIndex& kernels, const std::set<uint32_t>& pinned) {
  Findings findings;
  if (!check.rules.HasAny({Rule::kRedundantWait, Rule::kExcessiveWait, Rule::kLoopWait})) return findings;
  const WaitEffects effects(check, check.function.blocks, pinned);
  // Under another setting, any label may be reached from anywhere.
  const Reach reach = {check.rules.assumes_plain && !check.program.sources->has_variance};
  for (auto& [threshold, move] : MovesByAddresses(check, effects, kernels, reach)) {
    const Rule rule = OnlyDrops(move) ? Rule::kRedundantWait : Rule::kExcessiveWait;
    if (!check.Wants(rule, move.wait())) continue;
    findings.push_back({.rule = rule,
                        .severity = Severity::kPerf,
                        .instruction = move.wait(),
                        .message = Advice(check.program, move),
                        .edits = std::move(move.edits)});
  }
  if (check.rules.Has(Rule::kLoopWait)) CheckLoops(check, effects, pinned, findings);
  return findings;
}

// Of those that move with others.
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
void CheckTuning(const Check& check, const HazardTable& table, const KernelIndex& kernels, Findings& findings) {
  std::set<uint32_t> pinned;
  for (int round = 1;; ++round) {
    Findings own = TuneWaits(check, kernels, pinned);
    if (own.empty() && !check.rules.Has(Rule::kRedundantNop)) return;
    std::set<uint32_t> staying = WaitsWithSymbols(check.program, own);
    staying.merge(CheckPaddingUse(check, table, own));
    if (staying.empty() || round == kMostRounds) {
      std::ranges::move(own, std::back_inserter(findings));
      return;
    }
    pinned.merge(staying);
  }
}

}  // namespace wavecnt::inline verifier
