// Keeps distances that are written as numbers right when code moves.
#pragma once

#include <optional>
#include <string>

#include "kernel/read.h"
#include "verifier/fix/patch.h"

namespace wavecnt {

// A place that keeps a patch from being made safely.
struct Blocker {
  uint32_t instruction = 0;
  std::string reason;
};

struct Patched {
  std::optional<Program> program;
  Blocker blocker;  // If there is no program.
};

// Makes the patch, reads the result, and corrects numeric branch offsets and the addends that follow s_getpc.
// It gives a program only if every jump still reaches the instruction that it did.
Patched PatchAndRead(const Program& program, const Sites& sites, const Patch& patch, const ReadOptions& options);

}  // namespace wavecnt
