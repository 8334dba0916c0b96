#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace wavecnt::inline support {

// The lowest `size` bytes of a number, eight at most, with the lowest first.
inline std::string LittleEndian(uint64_t value, size_t size) {
  std::string bytes;
  for (; bytes.size() < size && bytes.size() < sizeof(value); value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

// Of more than eight bytes, the first eight.
inline uint64_t FromLittleEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t at = bytes.size(); at-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[at]);
  return value;
}

}  // namespace wavecnt::inline support
