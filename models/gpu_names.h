// Names that are no row of the table of GPUs: retired ones, other names for one instruction set, and GPUs too new
// to be read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/target.h"

namespace wavecnt::inline models {

// The name that an object's machine number stands for, which may be any of these; empty if it is not known.
std::string_view NameOfElfMachine(uint32_t machine);

// The GPU that this one is read as, since they share an instruction set. Any other name stays as it is.
std::string_view PresentName(std::string_view name);
// Those that it has, and that the GPU which it is read as has not.
EnumSet<Quirk> AddedQuirks(std::string_view name);

// From "fiji" or "navi21" to its gfx number. Any other name stays as it is.
std::string_view NumberOfProduct(std::string_view name);

// The error for a name that leads to no GPU.
std::string WhyNoGpu(std::string_view name);

// Whether it is a GPU whose instructions LLVM does not know yet.
bool IsTooNew(std::string_view name);

}  // namespace wavecnt::inline models
