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
  // No section that a kernel may write starts before this.
  size_t first_writable() const { return std::min<size_t>(first_writable_, bytes_.size()); }
  // Where the instruction of that number lies among the bytes.
  uint64_t OffsetOf(uint32_t instruction) const { return offsets_[instruction]; }
  // The instruction that runs when control reaches this offset, or kNowhere.
  uint32_t InstructionAt(uint64_t offset) const {
    const uint64_t word = offset / kWordBytes - first_word_;
    return offset % kWordBytes == 0 && word < instruction_of_word_.size() ? instruction_of_word_[word] : kNowhere;
  }
  // The symbol that another object was to define, and that has been given this address outside the image.
  // Such addresses start 256 MiB past `base`, and take 64 KiB each.
  std::optional<std::string> MissingSymbolAt(uint64_t address) const;

 private:
  static constexpr uint64_t kWordBytes = 4;

  void IndexWords(const Program& program, size_t end);

  uint64_t base_;
  std::string bytes_;
  uint64_t first_writable_ = 0;
  std::vector<uint32_t> offsets_;  // By instruction.
  uint64_t first_word_ = 0;
  std::vector<uint32_t> instruction_of_word_;  // From that word on.
  std::vector<std::string> missing_symbols_;
};

}  // namespace wavecnt::inline kernel
