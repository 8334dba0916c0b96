// LLVM's whole assembler, from text to a relocatable object in memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class MCSubtargetInfo;
}

namespace wavecnt::inline kernel {

struct AssemblyError {
  int line = 0;  // From 1; 0 if it has no place.
  std::string message;
};

struct AssembledObject {
  std::string bytes;  // Of no use if there is an error, or if it is too large.
  std::vector<AssemblyError> errors;
  bool is_too_large = false;
};

AssembledObject AssembleObject(const llvm::MCSubtargetInfo& subtarget, std::string_view text,
                               uint64_t most_bytes = UINT64_MAX);

}  // namespace wavecnt::inline kernel
