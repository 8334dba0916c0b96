// All candidates are taken away at once. Each hazard that this opens gets back the nearest one before it, until none
// is open, so those that are left can all go together.
#include "verifier/perf/padding_use.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "verifier/counters/counter_check.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/nearness.h"
#include "verifier/perf/shadows.h"

namespace wavecnt::inline verifier {
namespace {

constexpr uint32_t kLongestHazard = 20;
constexpr int kMostPaddingRounds = 24;

constexpr EnumSet<Transfer> kLeavingTransfers = {Transfer::kCall, Transfer::kTailCall, Transfer::kReturn,
                                                 Transfer::kUnknown};

bool HasIndexedOperand(const Operation& op) { return std::ranges::any_of(op.operands, &Operand::indexed); }

// Hazards are not followed into other functions or unknown code, nor to a register that an index picks, so padding
// close to them may be there for one.
std::set<uint32_t> NearUnknown(const Check& check) {
  const Program& program = check.program;
  const auto is_unknown = [&](uint32_t at) {
    return kLeavingTransfers.Has(program.instructions[at].transfer) || program.op(at).unit == Unit::kUnknown ||
           program.op(at).Has(Trait::kGds) || HasIndexedOperand(program.op(at));
  };
  const auto follows_unknown = [&](uint32_t at) {
    return is_unknown(at) || (check.function.callable && at == check.function.entry());
  };
  std::set<uint32_t> near = InstructionsBefore(check.function, kLongestHazard, is_unknown);
  near.merge(InstructionsAfter(check.function, kLongestHazard, follows_unknown));
  return near;
}

// Hazards are not followed into conditional text either, where any instruction may be the other end of one.
bool IsNearVariance(const Program& program, uint32_t padding) {
  const auto varies = [&](uint32_t at) {
    return at != kNowhere && program.instructions[at].variance != Variance::kNone;
  };
  const auto end = std::min<size_t>(program.instructions.size(), padding + kLongestHazard);
  for (uint32_t at = padding - std::min(padding, kLongestHazard); program.sources->has_variance && at < end; ++at) {
    if (varies(at) || std::ranges::any_of(program.TargetsOf(at), varies)) return true;
  }
  return false;
}

// What would be taken from each instruction. What a change adds elsewhere is not counted on.
using Losses = std::map<uint32_t, std::vector<Edit>>;

bool MayRemove(const std::vector<Edit>& edits) {
  return std::ranges::any_of(edits, [](const Edit& edit) {
    return edit.As<SetThreshold>() == nullptr || edit.As<SetThreshold>()->limit == Waits::kNone;
  });
}

// A hazard that wait states also end is open only close to its producer.
bool IsWaitThatCures(const Operation& op, const Hazard& row, const OpenHazard& open) {
  return op.Is(Special::kWait) && row.wait != nullptr && row.spacing != Spacing::kWaitStates &&
         op.waits.Covers(row.wait(open));
}

// Whether `op` helps to end the hazard other than as a wait state, which counts only close to the consumer.
bool MayHelpFromAfar(const Operation& op, const Hazard& row, const OpenHazard& open) {
  return IsWaitThatCures(op, row, open) || (row.cleared_by != nullptr && row.cleared_by(op, open)) ||
         (row.spacing != Spacing::kWaitStates && Progress(row.spacing, op, open.family) > 0);
}

// A hazard that wait states end needs only the padding that is close to its ends.
bool MayCureUnseen(const Operation& op, const Hazard& row, const OpenHazard& open) {
  return row.spacing != Spacing::kWaitStates && MayHelpFromAfar(op, row, open);
}

bool SharesPathsWithOthers(const Check& check) {
  return check.function.callable || std::ranges::any_of(check.function.blocks, [&](const Block& block) {
           const auto instructions =
               std::span(check.program.instructions).subspan(block.begin, block.end - block.begin);
           return std::ranges::any_of(instructions,
                                      [](const Instruction& one) { return kLeavingTransfers.Has(one.transfer); });
         });
}

// For the hazards that have one end out of sight.
void KeepForUnseenHazards(const Check& check, const HazardTable& table, Losses& losses) {
  const Program& program = check.program;
  const std::set<uint32_t> near_unknown = NearUnknown(check);
  std::erase_if(losses, [&](const auto& loss) {
    return IsNearVariance(program, loss.first) || (near_unknown.contains(loss.first) && MayRemove(loss.second));
  });
  // Text that is skipped may hold either end of any hazard.
  for (const Hazard* row : program.sources->has_variance ? HazardsOf(program.target) : std::vector<const Hazard*>()) {
    std::erase_if(losses, [&](const auto& loss) {
      const Operation& op = program.op(loss.first);
      return MayCureUnseen(op, *row, {.producer = &op, .family = program.target.family()});
    });
  }
  if (!SharesPathsWithOthers(check) && !program.HasOperation(check.function, HasIndexedOperand)) return;
  // One that wait states do not end stays open however far off the call or the index is. Any function of the file may
  // have opened it.
  uint64_t seen = 0;
  for (const Operation* form : (program.original == nullptr ? program : *program.original).forms) {
    const OpenHazard open = {.producer = form, .family = program.target.family()};
    for (uint64_t rows = table.parts(*form).produces & ~seen; rows != 0; rows &= rows - 1) {
      const Hazard& row = table.row(static_cast<size_t>(std::countr_zero(rows)));
      std::erase_if(losses, [&](const auto& loss) { return MayCureUnseen(program.op(loss.first), row, open); });
    }
    seen |= table.parts(*form).produces;
  }
}

Losses Candidates(const Check& check, std::span<const Finding> tunings) {
  const Program& program = check.program;
  Losses losses;
  for (const Finding& finding : tunings) {
    if (finding.rule == Rule::kRedundantWait) losses[finding.instruction].push_back({finding.instruction, Remove{}});
    for (const Edit& edit : finding.edits) {
      if (edit.Loosens()) losses[edit.instruction].push_back(edit);
    }
  }
  for (const Block& block : check.function.blocks) {
    uint32_t clause_end = 0;  // Without a nop of its own, a clause would take in what follows it.
    for (uint32_t at = block.begin; at < block.end && !program.target.Has(Capability::kUnsettledErrata); ++at) {
      if (program.op(at).Is(Special::kClause)) clause_end = at + 1 + ClauseLength(program.op(at));
      const bool is_nop = program.op(at).Is(Special::kNop) || program.op(at).Is(Special::kVectorNop);
      if (is_nop && at >= clause_end && check.Wants(Rule::kRedundantNop, at) && !program.annotation(at).keep &&
          !program.instructions[at].is_fill)
        losses[at] = {{at, Remove{}}};
    }
  }
  return losses;
}

// Unless multi-group replay is on, any instruction between two accesses keeps them from being replayed together.
bool IsReplayOfNeighbour(const Program& program, const Finding& fault) {
  const AddWait* cure = fault.edits.empty() ? nullptr : fault.edits.front().As<AddWait>();
  return cure != nullptr && cure->waits.counters().Has(Counter::kX) &&
         !program.instructions[fault.instruction].mode.multi_group_replay;
}

// No hazard is taken as cured here, since the user may never add the padding that it asks for.
Findings EveryHazard(const Program& program, const Function& function, const HazardTable& table) {
  const Check check = {.program = program,
                       .function = function,
                       .rules = kAllRules,
                       .will_be_cured = [](const Finding& /*hazard*/) { return false; },
                       .heeds_ignores = false};
  Findings hazards;
  if (program.target.MayReplayWithCounter()) CheckCounters(check, hazards);
  std::erase_if(hazards, [&](const Finding& fault) { return !IsReplayOfNeighbour(program, fault); });
  CheckHazards(check, table, hazards);
  return hazards;
}

Findings HazardsAfter(const Check& check, const HazardTable& table, const Losses& losses) {
  std::vector<Edit> edits;
  for (const auto& [at, own] : losses) edits.insert(edits.end(), own.begin(), own.end());
  const Sites sites = Sites::EachAlone(check.program);
  const Edited edited = Apply(PlaceEdits(sites, edits), check.function);
  Findings hazards = EveryHazard(edited.program, edited.program.functions.front(), table);
  for (Finding& hazard : hazards) Renumber(hazard, edited.origin);
  return hazards;
}

// Returns whether any was given back.
bool GiveBack(const Finding& hazard, Losses& losses) {
  auto nearest = losses.lower_bound(hazard.instruction);
  if (hazard.producer >= hazard.instruction || nearest == losses.begin() ||
      std::prev(nearest)->first < hazard.producer) {
    nearest = losses.upper_bound(hazard.producer);  // The path goes backwards, so look from its other end.
  } else {
    --nearest;
  }
  if (nearest == losses.end()) return false;
  losses.erase(nearest);
  return true;
}

// A nop in a shadow stays unless it is seen to be for a known hazard: one that opens at an instruction that casts a
// shadow, and whose consumer is the very next instruction. Returns that hazard, for each that may still go.
std::map<uint32_t, std::string_view> KeepUnexplained(const Check& check, const HazardTable& table, Losses& losses) {
  const Program& program = check.program;
  std::set<uint32_t> unexplained = NopsInShadows(program, check.function);
  std::erase_if(unexplained, [&](uint32_t nop) { return !losses.contains(nop); });
  std::map<uint32_t, std::string_view> purposes;
  for (const Finding& hazard : unexplained.empty() ? Findings() : HazardsAfter(check, table, losses)) {
    if (!CastsShadow(program.op(hazard.producer))) continue;
    for (uint32_t at = hazard.instruction; at > 0 && program.op(at - 1).IsPadding(); --at) {
      if (unexplained.erase(at - 1) > 0) purposes[at - 1] = hazard.hazard;
    }
  }
  for (const uint32_t nop : unexplained) losses.erase(nop);
  return purposes;
}

// If a hazard is reported already, taking padding away brings no new finding. Yet the reported path may never run,
// while the padding cures the hazard on all that do. The finding also hides later consumers of its producer. So the
// padding that may serve such a hazard stays.
void KeepForOpenHazards(const Check& check, const HazardTable& table, const Findings& hazards, Losses& losses) {
  const Program& program = check.program;
  std::set<uint32_t> consumers;
  for (const Finding& hazard : hazards) consumers.insert(hazard.instruction);
  const auto is_consumer = [&](uint32_t at) { return consumers.contains(at); };
  std::set<uint32_t> near = InstructionsBefore(check.function, kLongestHazard, is_consumer);
  near.merge(InstructionsAfter(check.function, kLongestHazard, is_consumer));
  for (const uint32_t at : near) {
    const auto loss = losses.find(at);
    if (loss != losses.end() && MayRemove(loss->second)) losses.erase(loss);
  }
  for (size_t index = 0; index < table.size(); ++index) {
    const Hazard& row = table.row(index);
    const auto hazard = std::ranges::find_if(hazards, [&](const Finding& one) {
      return one.hazard == row.info.name || (one.rule == row.info.rule && one.producer != kNowhere &&
                                             (table.parts(program.op(one.producer)).produces >> index & 1) != 0);
    });
    if (hazard == hazards.end()) continue;
    const OpenHazard open = {.producer = &program.op(hazard->producer), .family = program.target.family()};
    std::erase_if(losses, [&](const auto& loss) { return MayHelpFromAfar(program.op(loss.first), row, open); });
  }
}

// Delays have findings of their own, which count on the waits and nops. So these may not count on a delay.
Losses DelaysThatMayGo(const Check& check) {
  Losses delays;
  for (const Block& block : check.function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (check.program.op(at).Is(Special::kDelay) && !check.program.annotation(at).keep) delays[at] = {{at, Remove{}}};
    }
  }
  return delays;
}

// `absent` is what others may take away.
void KeepWhatHazardsNeed(const Check& check, const HazardTable& table, const Losses& absent, Losses& losses) {
  const Findings hazards =
      absent.empty() ? EveryHazard(check.program, check.function, table) : HazardsAfter(check, table, absent);
  KeepForOpenHazards(check, table, hazards, losses);
  std::set<std::pair<uint32_t, std::string_view>> already_open;
  for (const Finding& hazard : hazards) already_open.emplace(hazard.instruction, hazard.hazard);
  for (int round = 0; !losses.empty(); ++round) {
    Losses all = losses;
    all.insert(absent.begin(), absent.end());
    Findings opened = HazardsAfter(check, table, all);
    std::erase_if(opened,
                  [&](const Finding& hazard) { return already_open.contains({hazard.instruction, hazard.hazard}); });
    if (opened.empty()) return;
    bool progressed = false;
    for (size_t index = 0; index < opened.size(); ++index) {
      const bool repeats = index > 0 && opened[index].instruction == opened[index - 1].instruction;
      progressed = (!repeats && GiveBack(opened[index], losses)) || progressed;
    }
    if (!progressed || round == kMostPaddingRounds) losses.clear();
  }
}

}  // namespace

void KeepNeededDelays(const Check& check, const HazardTable& table, Findings& findings) {
  Losses losses;
  for (const Finding& finding : findings) {
    if (finding.Loosens()) losses[finding.instruction] = finding.edits;
  }
  if (losses.empty()) return;
  KeepForUnseenHazards(check, table, losses);
  KeepWhatHazardsNeed(check, table, {}, losses);
  std::erase_if(findings,
                [&](const Finding& finding) { return finding.Loosens() && !losses.contains(finding.instruction); });
}

std::set<uint32_t> CheckPaddingUse(const Check& check, const HazardTable& table, Findings& findings) {
  Losses losses = Candidates(check, findings);
  KeepForUnseenHazards(check, table, losses);
  const std::map<uint32_t, std::string_view> purposes = KeepUnexplained(check, table, losses);
  if (!losses.empty()) KeepWhatHazardsNeed(check, table, DelaysThatMayGo(check), losses);
  const auto is_needed = [&](const Edit& edit) { return edit.Loosens() && !losses.contains(edit.instruction); };
  std::set<uint32_t> holding_back;
  for (const Finding& finding : findings) {
    if (std::ranges::count_if(finding.edits, &Edit::Loosens) < 2) continue;
    for (const Edit& edit : finding.edits) {
      if (is_needed(edit)) holding_back.insert(edit.instruction);
    }
  }
  std::erase_if(findings, [&](const Finding& finding) { return std::ranges::any_of(finding.edits, is_needed); });
  for (auto& [at, edits] : losses) {
    if (check.program.op(at).Is(Special::kWait)) continue;
    findings.push_back({.rule = Rule::kRedundantNop,
                        .severity = Severity::kPerf,
                        .instruction = at,
                        .message = purposes.contains(at) ? fmt::format("{} is met without this nop", purposes.at(at))
                                                         : "no hazard needs this nop",
                        .edits = std::move(edits)});
  }
  return holding_back;
}

}  // namespace wavecnt::inline verifier
