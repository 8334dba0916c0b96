// What every check of one function is given.
#pragma once

#include <set>
#include <vector>

#include "kernel/program.h"
#include "verifier/finding.h"

namespace wavecnt {

struct Check {
  const Program& program;
  const Function& function;
  Rules rules;
  const std::set<uint32_t>* absent = nullptr;  // Instructions to check as if they were not there.

  // Whether the rule is on, and not silenced at this instruction.
  bool Wants(Rule rule, uint32_t instruction) const {
    return rules.Has(rule) && !program.annotation(instruction).ignored.Has(rule);
  }
};

using Findings = std::vector<Finding>;

}  // namespace wavecnt
