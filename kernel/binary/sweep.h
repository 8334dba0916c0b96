// Decodes a section of machine code from its start to its end.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kernel/mc/decoder.h"
#include "kernel/program.h"

namespace wavecnt::inline kernel {

// A place where a symbol says that something starts.
struct Landmark {
  uint64_t address = 0;
  uint64_t skip = 0;                           // Bytes there that are data, or a kernel's header.
  std::optional<uint64_t> function_size = {};  // 0 if the function does not say.
};

// Zeros, s_nop 0 or s_code_end.
bool IsFiller(std::string_view word);

// Adds the instructions, and a label for each function whose symbol has been stripped. `landmarks` are in address
// order.
//
// After a word that does not decode, what follows may be the rest of it. So each word is unknown up to the next
// landmark, or the next place that a known branch leads to.
void SweepSection(std::string_view bytes, uint64_t start, std::span<const Landmark> landmarks, Decoder& decoder,
                  Program& program);

}  // namespace wavecnt::inline kernel
