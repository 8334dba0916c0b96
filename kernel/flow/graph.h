// Builds the blocks that can be reached from an entry.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt {

// `starts_function` marks the instructions that control does not fall into. A subroutine is copied for each call.
std::vector<Block> BuildGraph(Program& program, uint32_t entry, const std::vector<bool>& starts_function);

}  // namespace wavecnt
