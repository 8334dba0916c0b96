// All candidates are taken away at once. Each hazard that this opens gets back the nearest one before it, until none
// is open, so those that are left can all go together.
#include "verifier/perf/padding_use.h"

#include <algorithm>
#include <set>

namespace wavecnt {
namespace {

constexpr uint32_t kLongestHazard = 20;
constexpr int kMostRounds = 24;

// Hazards are not followed into other functions or unknown code, so a nop close to them may be there for one.
bool IsNearUnknown(const Check& check, uint32_t nop) {
  const Program& program = check.program;
  if (check.function.callable && nop - check.function.entry() < kLongestHazard) return true;
  const auto end = std::min<size_t>(program.instructions.size(), nop + kLongestHazard);
  for (uint32_t at = nop - std::min(nop, kLongestHazard); at < end; ++at) {
    const Transfer transfer = program.instructions[at].transfer;
    const bool leaves = transfer == Transfer::kReturn || transfer == Transfer::kTailCall;
    if ((leaves && at > nop) || transfer == Transfer::kCall || transfer == Transfer::kUnknown) return true;
    if (program.op(at).unit == Unit::kUnknown || program.op(at).Has(Trait::kGds)) return true;
  }
  return false;
}

std::set<uint32_t> Candidates(const Check& check, size_t first, const Findings& findings) {
  std::set<uint32_t> candidates;
  for (size_t index = first; index < findings.size(); ++index) {
    if (findings[index].rule == Rule::kRedundantWait) candidates.insert(findings[index].instruction);
  }
  for (const Block& block : check.function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const bool is_nop = check.program.op(at).Is(Special::kNop) || check.program.op(at).Is(Special::kVectorNop);
      if (is_nop && check.Wants(Rule::kRedundantNop, at) && !check.program.annotation(at).keep &&
          !IsNearUnknown(check, at))
        candidates.insert(at);
    }
  }
  return candidates;
}

Findings HazardsWithout(const Check& check, const HazardTable& table, const std::set<uint32_t>& absent) {
  Findings hazards;
  CheckHazards({check.program, check.function, kAllRules, &absent}, table, hazards);
  return hazards;
}

// Returns whether any was given back.
bool GiveBack(const Finding& hazard, std::set<uint32_t>& absent) {
  auto nearest = absent.lower_bound(hazard.instruction);
  if (hazard.producer >= hazard.instruction || nearest == absent.begin() || *std::prev(nearest) < hazard.producer) {
    nearest = absent.upper_bound(hazard.producer);  // The path goes backwards, so look from its other end.
  } else {
    --nearest;
  }
  if (nearest == absent.end()) return false;
  absent.erase(nearest);
  return true;
}

}  // namespace

void CheckPaddingUse(const Check& check, const HazardTable& table, size_t first, Findings& findings) {
  std::set<uint32_t> absent = Candidates(check, first, findings);
  if (absent.empty()) return;
  // Padding near a hazard that is open already is not enough, and so not spare.
  std::set<uint32_t> already_open;
  for (const Finding& hazard : HazardsWithout(check, table, {})) {
    already_open.insert(hazard.instruction);
    absent.erase(absent.lower_bound(hazard.instruction - std::min(hazard.instruction, kLongestHazard)),
                 absent.upper_bound(hazard.instruction));
  }
  for (int round = 0; !absent.empty(); ++round) {
    Findings opened = HazardsWithout(check, table, absent);
    std::erase_if(opened, [&](const Finding& hazard) { return already_open.contains(hazard.instruction); });
    if (opened.empty()) break;
    bool progressed = false;
    for (size_t index = 0; index < opened.size(); ++index) {
      const bool repeats = index > 0 && opened[index].instruction == opened[index - 1].instruction;
      progressed = (!repeats && GiveBack(opened[index], absent)) || progressed;
    }
    if (!progressed || round == kMostRounds) absent.clear();
  }
  const auto is_needed = [&](const Finding& f) {
    return f.rule == Rule::kRedundantWait && !absent.contains(f.instruction);
  };
  findings.erase(std::remove_if(findings.begin() + static_cast<ptrdiff_t>(first), findings.end(), is_needed),
                 findings.end());
  for (const uint32_t at : absent) {
    if (check.program.op(at).Is(Special::kWait)) continue;
    findings.push_back({.rule = Rule::kRedundantNop,
                        .severity = Severity::kPerf,
                        .instruction = at,
                        .message = "no hazard needs this nop",
                        .edits = {{Edit::Kind::kRemove, at}}});
  }
}

}  // namespace wavecnt
