// What a file's name says, for where its content cannot: assembly has no mark, and a binary may have lost its own.
#pragma once

#include <string_view>

#include "support/name_pattern.h"

namespace wavecnt::inline kernel {

inline bool IsNamedAsAssembly(std::string_view path) { return NameMatches(path, "*.s *.S *.asm *.amdgcn *.isa"); }
inline bool IsNamedAsCodeObject(std::string_view path) { return NameMatches(path, "*.co *.hsaco"); }
inline bool IsNamedAsWheel(std::string_view path) { return path.ends_with(".whl"); }
inline bool IsNamedAsGpuBinary(std::string_view path) { return NameMatches(path, "*.co *.hsaco *.kpack *.whl"); }
inline bool IsNamedAsLog(std::string_view path) {
  return NameMatches(path, "*.txt *.log *.lst *.dump *.dis *.out *.err");
}

// Beside a file, on a foreign disk or in an archive's __MACOSX folder, macOS keeps its attributes as "._NAME".
inline bool IsNamedAsMacAttributes(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1).starts_with("._");
}

}  // namespace wavecnt::inline kernel
