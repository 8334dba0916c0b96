// Reads one code object or relocatable object, for a target that has already been chosen.
#pragma once

#include <string>

#include "kernel/bytes.h"
#include "kernel/program.h"

namespace wavecnt::inline kernel {

// Fills in the instructions, labels and descriptors. Throws StatementError.
void ReadObject(const Bytes& object, const std::string& features, Program& program);

// The wave size of the object's first kernel, if it has one. Throws StatementError.
std::optional<int> FirstWaveSize(const Bytes& object, const Target& target);

}  // namespace wavecnt::inline kernel
