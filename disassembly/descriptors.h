// Kernel descriptors as .amdhsa_kernel blocks.
#pragma once

#include <map>
#include <string>

#include "disassembly/code.h"
#include "kernel/binary/reassembly.h"

namespace wavecnt::inline disassembly {

struct Kernel {
  size_t descriptor = 0;  // Its index among the symbols.
  ImageOffset entry;
  bool preloads_arguments = false;
  std::string block;  // Empty if no directives would give its bytes.
};

// By the place of the descriptor. A kernel whose code has lost its symbol gets one again. Throws StatementError.
std::map<ImageOffset, Kernel> FindKernels(const Code& code, const AssemblerSettings& settings, ObjectImage& image);

}  // namespace wavecnt::inline disassembly
