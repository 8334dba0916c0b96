// Kernel descriptors as code objects hold them. Both functions throw StatementError.
#pragma once

#include <string_view>

#include "kernel/program.h"

namespace wavecnt::inline kernel {

struct StoredDescriptor {
  Descriptor descriptor;
  int64_t entry_offset = 0;  // From the descriptor's own address, once the object is linked.
};

// What a symbol NAME.kd points at.
StoredDescriptor DecodeDescriptor(std::string_view bytes, const Target& target);

// The header that stands before a kernel's code in code object v2.
StoredDescriptor DecodeOldDescriptor(std::string_view bytes, const Target& target);

}  // namespace wavecnt::inline kernel
