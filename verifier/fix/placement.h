// Where a repair goes, and how it is written.
#pragma once

#include "verifier/finding.h"
#include "verifier/fix/patch.h"

namespace wavecnt {

// Before the consumer, and before the s_delay_alu or s_clause that belongs to it.
uint32_t InsertionPoint(const Program& program, uint32_t consumer);

// The s_clause whose instructions include this one, or kNowhere.
uint32_t EnclosingClause(const Program& program, uint32_t instruction);

// Adds the repair before `at`, tightening a wait or lengthening a nop that already stands there if it can. A clause
// that it lands in is ended before it.
void PlaceRepair(const Program& program, const Sites& sites, uint32_t at, const Repair& repair, Patch& patch);

// The lines that perform a repair by themselves.
std::vector<std::string> SpellRepair(Family family, const Repair& repair);

// The cure of a perf finding as a patch, which can be made only if CanEdit says so.
bool CanEdit(const Program& program, const Sites& sites, std::span<const Edit> edits);
Patch PatchFor(const Program& program, std::span<const Edit> edits);

}  // namespace wavecnt
