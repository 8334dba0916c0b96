// Turns a code object into programs.
#pragma once

#include <string>
#include <vector>

#include "kernel/bytes.h"
#include "kernel/read.h"

namespace wavecnt::inline kernel {

// All of its instructions, once for each wave size that its kernels have. `member` says which part of the file it is,
// unless it is all of it. Throws InputError.
std::vector<Program> DecodeCodeObject(const std::string& path, const std::string& member, const Bytes& object,
                                      const ReadOptions& options);

}  // namespace wavecnt::inline kernel
