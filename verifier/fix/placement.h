// Where an edit goes, and how it is written. The help line, SARIF, the page, pricing and fix-waits all ask here.
//
// What an edit adds goes before its instruction, and before any s_delay_alu or s_clause that belongs to it. It tightens
// a wait or lengthens a nop that stands there if it can. A clause that it lands in is ended before it, and each delay
// around it keeps its aim.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "verifier/edit.h"
#include "verifier/fix/patch.h"

namespace wavecnt::inline verifier {

// How many instructions an s_clause holds; 0 for any other.
uint32_t ClauseLength(const Operation& op);

// A wait that its author has written a little before, on the same counter, is the one that is wrong. This moves the
// edit there, if `is_authors` holds for such a wait.
void MoveToAuthorsWait(const Program& program, const std::function<bool(uint32_t)>& is_authors, Edit& edit);

// The same edit, moved to the instruction that it is to stand before.
Edit Anchored(const Sites& sites, Edit edit);

bool TouchesSharedSite(const Sites& sites, std::span<const Edit> edits);

// Any patch can be applied in memory. It can be written only if BlockerOf finds nothing.
Patch PlaceEdits(const Sites& sites, std::span<const Edit> edits);
std::optional<Blocker> BlockerOf(const Sites& sites, std::span<const Edit> edits);
// The same, for a caller that sees to it that a looser line of a macro suits every expansion.
std::optional<Blocker> BlockerOfWriting(const Sites& sites, std::span<const Edit> edits);

// The lines that the edits add, as they would be with nothing to merge into.
std::vector<std::string> SpellAdditions(Family family, std::span<const Edit> edits);

}  // namespace wavecnt::inline verifier
