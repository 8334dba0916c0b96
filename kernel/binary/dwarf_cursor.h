// Reads the numbers and strings of a DWARF section. Everything here throws StatementError.
#pragma once

#include <cstdint>
#include <string_view>

#include "kernel/binary/elf.h"
#include "support/little_endian.h"

namespace wavecnt::inline kernel {

inline constexpr size_t kMostDebugEntries = 16'000'000;

inline void ExpectOfDwarf(bool holds) {
  if (!holds) throw StatementError("has damaged debug information");
}

struct DwarfCursor {
  static constexpr size_t kLongestName = 4096;

  std::string_view rest;

  static DwarfCursor At(std::string_view section, uint64_t offset) {
    DwarfCursor cursor = {section};
    cursor.Take(offset);
    return cursor;
  }

  std::string_view Take(uint64_t size) {
    const std::string_view taken = Slice(rest, 0, size, "debug information");
    rest.remove_prefix(size);
    return taken;
  }

  uint64_t Number(uint64_t size) { return FromLittleEndian(Take(size)); }

  uint64_t Leb(bool is_signed = false) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      ExpectOfDwarf(shift < 64);
      const uint64_t byte = Number(1);
      value |= (byte & 127) << shift;
      if (byte < 128) return is_signed && byte >= 64 && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
  }

  std::string_view String() {
    const std::string_view text = Take(rest.substr(0, kLongestName).find('\0'));
    Take(1);
    return text;
  }

  // A unit opens with its length, whose form gives the size of the offsets within it.
  DwarfCursor TakeUnit(uint64_t& offset_size) {
    const uint64_t length = Number(4);
    offset_size = length == UINT32_MAX ? 8 : 4;
    return {Take(offset_size == 8 ? Number(8) : length)};
  }
};

}  // namespace wavecnt::inline kernel
