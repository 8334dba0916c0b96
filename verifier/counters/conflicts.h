// Which entries in flight an instruction must wait for, and under which rule.
#pragma once

#include <optional>
#include <string>

#include "models/hazards.h"
#include "verifier/counters/in_flight.h"
#include "verifier/finding.h"

namespace wavecnt::inline verifier {

struct Conflict {
  Rule rule = Rule::kMissingWait;
  Severity severity = Severity::kError;
  RegisterRange registers = {};
  bool written = false;
  const HazardInfo* hazard = nullptr;
  Evidence evidence = Evidence::kEstablished;
};

// The rule that an entry is kept for.
Rule RuleOf(const Pending& pending);

// Whether a conflict at `op` only supposes that two LDS accesses race.
bool IsGuessAboutLds(Rule rule, const Operation& op);

// `is_overdue` says whether the state also holds a Hold::kOverdueDirectLoad.
std::optional<Conflict> FindConflict(const Program& program, const QueueModel& queues, uint32_t at,
                                     const Pending& pending, bool is_overdue);

// The finding, without its repair.
Finding DescribeConflict(const Program& program, const QueueModel& queues, uint32_t at, const Pending& pending,
                         const Conflict& conflict);

}  // namespace wavecnt::inline verifier
