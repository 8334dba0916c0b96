// The scalar opcodes: control flow, waits, messages and arithmetic.
#pragma once

#include "kernel/mc/opcode_table.h"

namespace wavecnt::inline kernel {

// A control instruction or a wait that is in no table is left with no class, so that it cannot pass as harmless.
void DescribeScalar(OpcodeInfo& facts);

}  // namespace wavecnt::inline kernel
