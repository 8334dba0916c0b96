// Turns the paths on a command line into files.
#pragma once

#include <string>
#include <vector>

namespace wavecnt::inline driver {

struct FoundInput {
  std::string path;
  std::string directory;  // That it was found in; empty if it was named.
  double size = 0;
};

// A directory stands for the assembly files, listings and binaries under it, in the order of their names.
std::vector<FoundInput> FindInputs(const std::vector<std::string>& paths, std::vector<std::string>& errors);

}  // namespace wavecnt::inline driver
