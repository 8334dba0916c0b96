// Rewrites the numbers that count bytes across an edit: the offset of a branch, and the addend after an s_getpc.
#pragma once

#include <map>
#include <string>

#include "analysis/pc_addresses.h"
#include "verifier/fix/correspondence.h"

namespace wavecnt::inline verifier {

// One text on the way from the input to the result.
struct Stage {
  const Program& program;
  const Correspondence& from_input;
};

// For the instructions of `after`, their new statements. What cannot be rewritten is left, for the layout check to
// find.
std::map<uint32_t, std::string> CorrectDistances(const Program& input, const PcAddresses& addresses, Stage before,
                                                 Stage after);

}  // namespace wavecnt::inline verifier
