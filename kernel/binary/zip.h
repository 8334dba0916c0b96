// Python wheels, and other zip archives.
#pragma once

#include <string_view>

#include "kernel/binary/packing.h"

namespace wavecnt::inline kernel {

inline bool IsZip(std::string_view bytes) { return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6"); }

// Adds the members that are binaries by their first bytes, or assembly by their names. Throws StatementError.
void AddZipMembers(const Bytes& archive, Packing& packing);

}  // namespace wavecnt::inline kernel
