// The parts of a code object's metadata that simulations and annotations need.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline kernel {

// As much as is valid. Reading a program does not parse it, since few runs need it.
std::vector<KernelMetadata> ReadKernelMetadata(const Program& program);

// The same for one function, or null. It is parsed once for a program and its edited copies, and any thread may ask.
const KernelMetadata* MetadataOf(const Program& program, const Function& function);

// Gives each fact about an argument its offset. Throws InputError if the kernel has no such argument.
void ResolveArgumentFacts(Program& program);

}  // namespace wavecnt::inline kernel
