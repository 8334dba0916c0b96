// What every check of one function is given.
#pragma once

#include <functional>
#include <vector>

#include "kernel/program.h"
#include "models/hazards.h"
#include "models/selection.h"
#include "verifier/finding.h"

namespace wavecnt::inline verifier {

class Openings;

struct Check {
  const Program& program;
  const Function& function;
  Selection rules;
  // Whether a finding's cure may be taken to be in place from there on. By default it may. If not, only what that
  // finding is about is set aside, so that later uses of one producer stay one fault.
  std::function<bool(const Finding&)> will_be_cured = {};

  // Where several producers meet one instruction, each then gets a finding, and not only the one that shows most.
  bool lists_every_producer = false;
  // A fault that is not cured then leaves its register in flight, so that each later use is a finding too.
  bool lists_every_use = false;

  // Addresses have shown which LDS accesses race, so lds-dma-wait and barrier-wait need not guess.
  bool is_lds_settled = false;

  // Of this function, or of one that holds all its code. They are worked out anew if there are none.
  const Openings* openings = nullptr;

  // An `ignore=` says that a finding is not to be shown, and not that the padding near it is spare.
  bool heeds_ignores = true;

  // Asked at the first sign of a finding. If it says so, the check is to be run again on fewer paths, and may stop.
  std::function<bool()> will_be_repeated = {};

  bool TakesAsCured(const Finding& finding) const { return !will_be_cured || will_be_cured(finding); }
  // Whether the rule is on, and not silenced at this instruction.
  bool Wants(Rule rule, uint32_t instruction) const {
    return rules.Has(rule) && !(heeds_ignores && program.annotation(instruction).ignored.rules.Has(rule));
  }
  bool Wants(const HazardInfo& hazard, uint32_t instruction) const {
    const Named& ignored = program.annotation(instruction).ignored;
    return rules.Has(hazard) && !(heeds_ignores && (ignored.rules.Has(hazard.rule) || ignored.HasHazard(hazard)));
  }
};

using Findings = std::vector<Finding>;

}  // namespace wavecnt::inline verifier
