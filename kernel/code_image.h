// A program's code and data as a loader would put them into memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline kernel {

class CodeImage {
 public:
  // A text must have been read with `is_to_run`. Throws InputError, as for a listing, which has no data.
  CodeImage(const Program& program, uint64_t base);

  // Every section that is loaded, from `base` on, with its references filled in.
  const std::string& bytes() const { return bytes_; }
  // Where the instruction of that number lies among the bytes.
  uint64_t OffsetOf(uint32_t instruction) const;
  // The instruction that runs when control reaches this offset, or kNowhere.
  uint32_t InstructionAt(uint64_t offset) const;
  // The symbol that another object was to define, and that has been given this address outside the image.
  std::optional<std::string> MissingSymbolAt(uint64_t address) const;

 private:
  const Program& program_;
  std::string bytes_;
};

}  // namespace wavecnt::inline kernel
