// The lines of the C preprocessor's output, each placed where its author wrote it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/text/line_reader.h"

namespace wavecnt::inline kernel {

class PreprocessedLines final : public LineSource {
 public:
  // It adds the included files to `sources`. `has_flags` says whether -D defined anything.
  PreprocessedLines(Sources& sources, std::string_view output, bool has_flags);

  bool Next(Line& line) override { return Read(line, false); }
  bool NextVerbatim(Line& line) override { return Read(line, true); }

 private:
  struct File {
    uint32_t index = 0;
    std::vector<uint32_t> line_starts;
    std::map<uint32_t, int> depth_after;  // For the line of each #if, #else and the like.
    bool is_included_under_conditional = false;
  };

  bool Read(Line& line, bool verbatim);
  bool TakeMarker(std::string_view text, uint32_t output_line);
  File& FileNamed(const std::string& path);
  bool IsUnderConditional() const;
  void SkipTo(uint32_t number);
  void Place(Line& line);
  void CompareWithWritten(Line& line);
  void RestoreAnnotations(Line& line);
  SourceLocation LocationOf(uint32_t number) const {
    return {.file = file_->index, .offset = file_->line_starts[number - 1], .line = number};
  }

  Sources& sources_;
  LineReader output_;
  std::map<std::string, File> files_;
  File* file_ = nullptr;  // Null among the built-in definitions.
  int64_t line_shift_ = 0;
  uint32_t line_ = 0;  // The one last given.
  Variance pending_ = Variance::kNone;
  bool macros_may_vary_;
  uint32_t last_code_line_ = 0;
  std::vector<SkippedLine> skipped_;
  std::vector<SkippedLine> given_;  // What the last line points at.
  std::deque<Line> queue_;
};

}  // namespace wavecnt::inline kernel
