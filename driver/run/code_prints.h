// Tells whether two functions have the same machine code. The fingerprints of fingerprints.h leave out what no check
// reads, such as the sign of a source.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline driver {

struct CodePrint {
  uint64_t code = 0;  // With what it calls, and without waits, nops and delays. It is the same wherever the code lies.
  uint64_t data = 0;  // Of its whole code object, if it makes an address in that.

  bool operator==(const CodePrint&) const = default;
};

// `functions` must include what they call. There are none for a program that cannot be loaded, as a listing cannot.
std::vector<std::optional<CodePrint>> CodePrintsOf(const Program& program, const std::vector<uint32_t>& functions);

}  // namespace wavecnt::inline driver
