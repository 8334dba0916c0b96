// A text may be several programs: a log of Triton's kernels, assembly for several GPUs, or shaders of both wave sizes.
// Their labels clash, so each is read on its own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/source.h"

namespace wavecnt::inline kernel {

struct TextPart {
  struct Span {
    size_t begin = 0;
    size_t end = 0;
    uint32_t lines_before = 0;
  };

  std::vector<Span> spans;
  std::string target_id = {};  // Empty if it names none.
};

// Empty if the text is one program and nothing else. Throws InputError.
std::vector<TextPart> SplitText(const SourceFile& file);

// The file with all other lines left empty, so that findings name the user's lines.
SourceFile FileOfPart(const SourceFile& file, const TextPart& part);

// Whether it is a log with Triton's assembly in it.
bool HasTritonDump(std::string_view text);

}  // namespace wavecnt::inline kernel
