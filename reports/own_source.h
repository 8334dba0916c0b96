// Which line of an inlined call a user would edit.
#pragma once

#include "kernel/origins.h"

namespace wavecnt::inline reports {

// The innermost line that is in the kernel's own file: the call of __syncthreads(), and not its body in a header.
inline const SourceLine& OwnSourceOf(const Origin& origin) {
  if (origin.inlined_at.empty() || origin.path == origin.inlined_at.back().path) return origin;
  for (const SourceLine& call : origin.inlined_at) {
    if (call.path == origin.inlined_at.back().path && call.line != 0) return call;
  }
  return origin;
}

}  // namespace wavecnt::inline reports
