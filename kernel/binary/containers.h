// Finds the GPU code objects in a binary: an offload bundle, a host library or executable, or an archive of those.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/bytes.h"

namespace wavecnt {

inline constexpr uint64_t kMaxDecompressedBytes = uint64_t{2} << 30;

// By its first bytes.
bool IsBinary(std::string_view bytes);

// It holds only the names of its members.
inline bool IsThinArchive(std::string_view bytes) { return bytes.starts_with("!<thin>\n"); }

struct Packed {
  Bytes bytes;
  std::string member;       // Of an archive.
  bool compressed = false;  // A compressed bundle. Otherwise it is one code object.
};

struct Packing {
  std::vector<Packed> parts;
  bool has_bitcode = false;  // GPU code that has yet to be compiled.
};

// These throw StatementError.

// Compressed bundles are left as they are, so that they need not all be in memory at once.
Packing Unpack(const Bytes& binary);

// From zstd or zlib, to exactly `size` bytes.
Bytes Inflate(std::string_view data, bool is_zstd, uint64_t size);

// The code objects of a compressed bundle.
Packing Decompress(const Packed& bundle);

}  // namespace wavecnt
