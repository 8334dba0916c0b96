// Works out which GPU a text is for, from the flags and from what the text says of itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernel/read.h"

namespace wavecnt::inline kernel {

// From "amdgcn-amd-amdhsa--gfx90a:xnack-" or "amdgpu9.0a-amd-amdhsa-unknown-gfx90a:xnack-" to "gfx90a:xnack-".
std::string StripTriple(std::string_view target_id);

// The target id that a directive declares, if it is one that does. Throws StatementError.
std::optional<std::string> DeclaredTarget(std::string_view directive, std::string_view operands);

// What a quick look at the text finds, before any of it is assembled.
struct TargetHints {
  std::string id;
  uint32_t line = 0;
  std::optional<int> wave_size;
  bool is_graphics = false;  // Such drivers run with replay off.
  std::string note;          // How the GPU was found, if the text does not name it.
};
TargetHints ScanForTarget(std::string_view text);

// The wave size that --mattr asks for, if any.
std::optional<int> RequestedWaveSize(std::string_view features);

// Throws StatementError if the GPU is unknown. `note` is set when it is read as another.
Target ChooseTarget(const TargetHints& hints, const ReadOptions& options, std::string& note);

}  // namespace wavecnt::inline kernel
