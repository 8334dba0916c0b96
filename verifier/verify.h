// Runs the checks over a program.
#pragma once

#include <string>
#include <vector>

#include "kernel/program.h"
#include "support/workers.h"
#include "verifier/finding.h"

namespace wavecnt {

inline constexpr Rules kDefaultRules = kAllRules - kPerfRules;

// The findings in the given functions, in address order. Code that functions share is reported once.
std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, Rules rules);
std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, Rules rules,
                            Workers& workers);

}  // namespace wavecnt
