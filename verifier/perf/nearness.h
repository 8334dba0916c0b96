// The instructions that some path runs shortly before or after certain others, wherever they stand in the text.
#pragma once

#include <functional>
#include <set>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// At most `reach` instructions away from one that is marked, and the marked ones themselves.
std::set<uint32_t> InstructionsBefore(const Function& function, uint32_t reach,
                                      const std::function<bool(uint32_t)>& is_marked);
std::set<uint32_t> InstructionsAfter(const Function& function, uint32_t reach,
                                     const std::function<bool(uint32_t)>& is_marked);

}  // namespace wavecnt::inline verifier
