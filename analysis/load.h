// From an input to a Program with its functions: reads it, and then finds its control flow.
#pragma once

#include <string>
#include <vector>

#include "kernel/bytes.h"
#include "kernel/program.h"
#include "kernel/read.h"

namespace wavecnt::inline analysis {

// Both throw InputError.

// Assembly text or a disassembly listing.
Program ReadProgram(const SourceFile& file, const ReadOptions& options);
// One program for each wave size that its kernels have. `member` says which part of the file it is, unless it is
// all of it.
std::vector<Program> ReadCodeObject(const std::string& path, const std::string& member, const Bytes& object,
                                    const ReadOptions& options);

}  // namespace wavecnt::inline analysis
