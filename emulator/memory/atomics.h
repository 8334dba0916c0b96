// What each atomic leaves in memory.
#pragma once

#include <cstdint>
#include <string_view>

namespace wavecnt::inline emulator {

// A narrow one uses the low halves. `second` is the value to compare with, or the bits to set.
using Atomic = uint64_t (*)(uint64_t old, uint64_t data, uint64_t second);

// By LLVM's name for the opcode. Null if there is none.
Atomic AtomicOf(std::string_view name, int bytes);

}  // namespace wavecnt::inline emulator
