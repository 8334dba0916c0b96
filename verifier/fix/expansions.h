// Loosening a line of a macro, which acts on every expansion.
//
//   .macro STEP
//     s_waitcnt lgkmcnt(0)     one expansion can do with 3 and another with 1, so it becomes 1
#pragma once

#include <span>
#include <vector>

#include "verifier/edit.h"
#include "verifier/fix/sites.h"

namespace wavecnt::inline verifier {

bool TouchesSharedSite(const Sites& sites, std::span<const Edit> edits);

// The edits, with those that loosen a shared site cut down to what all its expansions ask for. Whatever they add stays,
// so each expansion waits at least as it asked to.
std::vector<Edit> AgreedEdits(const Sites& sites, std::span<const Edit> edits);

}  // namespace wavecnt::inline verifier
