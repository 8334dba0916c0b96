// Machine code to Operations. Instructions with one encoding share one.
#pragma once

#include <memory>
#include <string_view>

#include "kernel/program.h"

namespace wavecnt::inline kernel {

class Decoder {
 public:
  // The operations are kept in `program`.
  Decoder(Program& program, std::string_view features);
  ~Decoder();

  // The instruction that opens `bytes`, or null. LLVM decodes nothing for gfx6 and gfx7.
  const Operation* Decode(std::string_view bytes) {
    uint64_t size = 0;
    return Decode(bytes, size);
  }

  // If it decodes, this also gives its size, so that a sweep need not wait for the operation to come from memory.
  const Operation* Decode(std::string_view bytes, uint64_t& size);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace wavecnt::inline kernel
