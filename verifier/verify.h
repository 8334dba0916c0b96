// Runs the checks over a program.
#pragma once

#include <string>
#include <vector>

#include "kernel/program.h"
#include "models/selection.h"
#include "support/workers.h"
#include "verifier/finding.h"
#include "verifier/lds_coverage.h"

namespace wavecnt::inline verifier {

class ProgramAnalyses;

inline constexpr Rules kDefaultRules = kAllRules - kPerfRules;

// Which of the faults that another's cure would cure too are listed.
enum class Masked : uint8_t {
  kNone,
  kAtOtherInstructions,
  kAll,       // Also the further producers that one instruction meets.
  kEveryUse,  // ... and the further instructions that use one load's register.
};

// The findings in the given functions, in address order. Code that functions share is reported once.
std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, const Selection& rules);
// A baseline needs the masked findings too, since what it excuses is not cured.
std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, const Selection& rules,
                            Workers& workers, Masked masked = Masked::kNone, LdsCoverage* coverage = nullptr);

// The same two, for a program that is verified more than once.
std::vector<Finding> Verify(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules);
std::vector<Finding> Verify(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules,
                            Workers& workers, Masked masked = Masked::kNone, LdsCoverage* coverage = nullptr);

}  // namespace wavecnt::inline verifier
