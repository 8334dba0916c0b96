// Checks a repair by other means than those that made it. Both texts have been laid out as the assembler would. Only
// padding may differ, and every branch, symbol and address made from s_getpc must refer to what it did.
#pragma once

#include <vector>

#include "verifier/fix/corrections.h"
#include "verifier/fix/distances.h"

namespace wavecnt::inline verifier {

// The distances of the input that the new text has broken.
std::vector<Distance> FindDamage(const Program& input, const PcAddresses& addresses, Stage after);

}  // namespace wavecnt::inline verifier
