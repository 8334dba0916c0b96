// Cuts a file into lines, and each line into its code and its comments.
#pragma once

#include <string>
#include <string_view>

#include "kernel/source.h"

namespace wavecnt {

struct Line {
  std::string_view code;     // Trimmed.
  std::string_view comment;  // With its opening marks.
  SourceLocation location;
};

class LineReader {
 public:
  LineReader(const Sources& sources, uint32_t file)
      : sources_(&sources), text_(sources.files[file].text), file_(file) {}

  // The views stay valid until the next call. A block comment may join lines. Throws InputError.
  bool Next(Line& line);

  // The next line whole, for blocks that are not assembly.
  bool NextVerbatim(Line& line);

 private:
  void SkipLineEnd();
  void SkipBlockComment(SourceLocation location);

  const Sources* sources_;
  std::string_view text_;
  uint32_t file_;
  size_t at_ = 0;
  uint32_t line_ = 1;
  std::string code_;
  std::string comment_;
};

}  // namespace wavecnt
