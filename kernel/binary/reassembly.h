// Finds out what LLVM's assembler makes of some text. Its disassembler's output does not always give the bytes back:
// bits that the hardware ignores are lost, and some instructions have two encodings.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/target.h"

namespace wavecnt::inline kernel {

// What the assembler is to be told.
struct AssemblerSettings {
  Target target;
  std::string features;  // As -mattr takes them.
  std::string prologue;  // The directives that open a file.
};

// The bytes of each piece, which must be no longer than `room` and is filled up to that with 0xff. Empty for one that
// does not assemble.
std::vector<std::string> AssembleEach(const AssemblerSettings& settings, std::span<const std::string> pieces,
                                      size_t room);

// Metadata as .amdgpu_metadata takes it, with that directive and its end; nothing if it would not give these bytes.
std::optional<std::string> SpellMetadata(const AssemblerSettings& settings, std::string_view packed);

// As the assembler reads it with no feature asked for; empty if the bytes are no one instruction.
std::vector<std::string> SpellEach(const AssemblerSettings& settings, std::span<const std::string_view> encodings);

}  // namespace wavecnt::inline kernel
