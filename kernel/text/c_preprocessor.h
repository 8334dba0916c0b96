// Runs the system's C preprocessor, as `clang -c` would before it assembles.
#pragma once

#include <string>
#include <string_view>

#include "kernel/read.h"
#include "kernel/source.h"

namespace wavecnt::inline kernel {

// What the line markers of the output call the main file.
inline constexpr std::string_view kPreprocessedName = "/dev/fd/0";

// The name in "# name operands", if the line opens so. `line` is left at the operands.
std::string_view TakeHashDirective(std::string_view& line);

// A .S file, or one with a line that is a directive and could hardly be a comment.
bool NeedsCPreprocessor(const SourceFile& file);

// The output, with line markers and without C comments. `target_id` may be empty. Throws InputError.
std::string RunCPreprocessor(const SourceFile& file, const ReadOptions& options, std::string_view target_id);

}  // namespace wavecnt::inline kernel
