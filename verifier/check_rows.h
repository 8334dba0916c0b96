// The checks, as rows. verify.cpp runs each that has a rule turned on, in this order, and gives it what it needs.
#pragma once

#include <span>

#include "verifier/analyses.h"
#include "verifier/check.h"

namespace wavecnt::inline verifier {

enum class CheckNeed : uint8_t {
  kRaceVerdict,  // Check::is_lds_settled is filled in.
  kOpenings,     // ... and Check::openings.
  // It looks for faults along paths. If it finds any, it runs again on only the paths that can run, and once more
  // with nothing cured if the masked faults are wanted.
  kRunnablePaths,
  // It proposes to take something away, so it does not run where code that is not followed may enter and need anything.
  kEveryPathKnown,
};

struct CheckRow {
  Rules rules;  // All that it can report.
  EnumSet<CheckNeed> needs;
  void (*run)(const Check&, FunctionAnalyses&, Findings&);
  // The rules of later rows that only guess at what this one shows. A guess gives way to a finding that takes its
  // place: one as serious, about the same two instructions or cured by the same wait.
  Rules supersedes = {};
};

std::span<const CheckRow> CheckRows();

}  // namespace wavecnt::inline verifier
