// Where results and diagnostics go.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <vector>

namespace wavecnt {

// One line on standard error.
void Say(std::string_view line);

// Says what went wrong, if anything did. Returns whether all is well.
bool Succeeded(const absl::Status& status);

// Whether a report that goes here would be seen on a terminal that takes colour.
bool WantsColour(const std::string& path);

// Fails if an output is the same file as an input or as another output. Empty paths are passed over.
absl::Status CheckOutputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

// "-" is standard output. A regular file is replaced whole or not at all, and keeps its mode.
absl::Status WriteOutput(const std::string& path, std::string_view bytes);

}  // namespace wavecnt
