// Finds the GPU code objects in a binary: an offload bundle, a host library or executable, or an archive of those.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kernel/binary/packing.h"
#include "kernel/bytes.h"

namespace wavecnt::inline kernel {

inline constexpr uint64_t kMaxDecompressedBytes = uint64_t{2} << 30;

// By its first bytes.
bool IsBinary(std::string_view bytes);

inline bool IsBitcode(std::string_view bytes) { return bytes.starts_with("BC\xc0\xde"); }

// It holds only the names of its members.
inline bool IsThinArchive(std::string_view bytes) { return bytes.starts_with("!<thin>\n"); }

// These throw StatementError.

Packing Unpack(const Bytes& binary);

// From zstd or zlib, to exactly `size` bytes, or to no more than that.
Bytes Inflate(std::string_view data, bool is_zstd, uint64_t size);
Bytes InflateUpTo(std::string_view data, bool is_zstd, uint64_t size);

}  // namespace wavecnt::inline kernel
