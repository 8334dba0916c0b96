// The checks that need no launch: that a kernel keeps to the registers, lanes and arguments that it is given.
#pragma once

#include "verifier/analyses.h"
#include "verifier/check.h"
#include "verifier/validity/inventory.h"

namespace wavecnt::inline verifier {

inline constexpr Rules kValidityRules = {Rule::kUnallocatedRegister, Rule::kUnsetRegister, Rule::kOutOfBounds,
                                         Rule::kLaneRange};

// All four of those below.
void CheckValidity(const Check& check, FunctionAnalyses& analyses, Findings& findings);

void CheckRegisterCount(const Check& check, const Inventory& inventory, Findings& findings);
void CheckUnsetRegisters(const Check& check, FunctionAnalyses& analyses, Findings& findings);
void CheckArgumentBounds(const Check& check, const Inventory& inventory, Findings& findings);
void CheckLaneRange(const Check& check, const Inventory& inventory, Findings& findings);

// The faults that the emulator cannot see: it has every register, and cannot tell a constant lane from a computed one.
Findings FaultsHiddenFromRuns(const Program& program, const Function& kernel);

// These two say whether a run could show more than the checks above have.
bool MayUseUnsetRegister(const Program& program, const Function& kernel);
bool MayShuffleBeyondWave(const Program& program, const Function& kernel);

}  // namespace wavecnt::inline verifier
