// The calls that a compiler has inlined, from .debug_info of DWARF 2 to 5.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "kernel/binary/line_program.h"

namespace wavecnt::inline kernel {

struct InlinedCall {
  std::optional<uint32_t> caller;  // The inlined call that this one is within.
  uint32_t file = 0;               // Among those of the line rows.
  uint32_t line = 0;
  uint32_t column = 0;
};

struct InlinedCalls {
  std::vector<InlinedCall> calls;
  std::map<uint64_t, std::optional<uint32_t>> innermost;  // From each address up to the next.
};

// Throws StatementError.
InlinedCalls ReadInlinedCalls(const DebugSections& sections, const LineRows& lines);

}  // namespace wavecnt::inline kernel
