// What a dump shows of how its code was built. It has no descriptors, and seldom names its GPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/source.h"

namespace wavecnt::inline kernel {

struct DumpClues {
  struct Shader {
    size_t offset = 0;  // Of its first line.
    std::optional<int> wave_size;
  };

  std::vector<Shader> shaders;
  bool is_graphics = false;  // Such drivers run with replay off.
  bool is_mostly_encoded = false;
  std::string gpu;       // Empty if nothing tells.
  std::string gpu_note;  // What told.

  bool HasWaveSize(int size) const;
};

// Throws InputError.
DumpClues FindDumpClues(const SourceFile& file);

}  // namespace wavecnt::inline kernel
