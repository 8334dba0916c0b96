// An encoding of nearly every opcode of a GPU, found by trial. Random bytes would be mostly VOP2, or no instruction.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernel/machine_instruction.h"
#include "kernel/mc/disassembler.h"
#include "support/random.h"

namespace wavecnt {

class OpcodeSamples {
 public:
  enum class Kind : uint8_t {
    kAlu,
    kMatrix,
    kMemory,
    kControl,  // Waits, barriers and the wave's state.
    kLast,     // It jumps, ends the wave or cannot be run.
  };

  explicit OpcodeSamples(const Target& target);

  // The bytes of an instruction, with up to `flips` bits of its operands changed. Its registers start at 0.
  std::string Draw(Kind kind, uint64_t flips, Random& random);

 private:
  struct Sample {
    std::array<char, 16> bytes = {};
    size_t size = 0;  // 0 if it is no instruction.
    unsigned opcode = 0;
  };

  Kind KindOf(const Sample& sample);
  Sample Decoded(Sample sample) const;
  Sample Flipped(Sample sample, size_t bit) const;
  Sample WithVectorSources(const Sample& sample) const;
  std::vector<Sample> Search() const;

  Target target_;
  Disassembler disassembler_;
  InstructionDecoder decoder_;
  std::array<std::vector<Sample>, Index(Kind::kLast) + 1> by_kind_;
};

}  // namespace wavecnt
