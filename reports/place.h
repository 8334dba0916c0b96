// Where an instruction is, as a report names it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "kernel/program.h"

namespace wavecnt::inline reports {

// In text, all that a macro's line expands to shares one place. In a binary, each instruction has its own.
struct Place {
  uint32_t section = 0;  // These two only in a binary. The sections of an unlinked one share addresses.
  std::optional<uint64_t> address = {};
  std::string path = {};  // Empty in the main file. A binary's path and line are those of its source, if it names one.
  uint32_t line = 0;

  auto operator<=>(const Place&) const = default;

  // "12" or "0x1a40".
  std::string Number() const;

  // "line 12", "line 12 of macros.inc" or "0x1a40".
  std::string Name() const;
};

Place PlaceOf(const Program& program, uint32_t instruction);

}  // namespace wavecnt::inline reports
