#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace wavecnt {

// The lowest `size` bytes of a number, eight at most, with the lowest first.
inline std::string LittleEndian(uint64_t value, size_t size) {
  std::string bytes;
  for (; bytes.size() < size && bytes.size() < sizeof(value); value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

}  // namespace wavecnt
