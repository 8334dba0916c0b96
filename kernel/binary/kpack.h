// ROCm's kpack archives. Its packages move the code objects out of each host binary, into one archive for each GPU.
//
// An archive is a header, the code objects (plain, or each a zstd frame), and a table of contents in MessagePack that
// lists them by "host binary#number" and GPU. The host binary keeps a section that says where its archives are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/binary/packing.h"

namespace wavecnt::inline kernel {

inline constexpr std::string_view kKpackSection = ".rocm_kpack_ref";

// Text may open with these four letters too, but never with a NUL in the version after them.
inline bool IsKpack(std::string_view bytes) {
  return bytes.starts_with("KPAK") && bytes.size() > 7 && bytes[7] == '\0';
}

// Adds the entries of one host binary, or of all if `name` is empty. Throws StatementError.
void AddKpackEntries(const Bytes& archive, std::string_view name, Packing& packing);

KpackReference ReadKpackReference(std::string_view section);

// The archives that the reference names and that exist: one for each GPU whose package is installed.
std::vector<std::string> FindKpacks(const std::string& host_path, const KpackReference& reference);

}  // namespace wavecnt::inline kernel
