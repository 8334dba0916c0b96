// Cuts a file into lines, and each line into its code and its comments.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kernel/source.h"

namespace wavecnt::inline kernel {

struct SkippedLine {
  std::string_view code;  // It lasts as long as its file.
  SourceLocation location;
};

struct Line {
  std::string_view code;     // Trimmed.
  std::string_view comment;  // With its opening marks.
  SourceLocation location;
  uint32_t indent = 0;                // What was trimmed before the code. It matters in YAML.
  Variance before = Variance::kNone;  // These three are what the C preprocessor adds.
  bool is_under_conditional = false;
  std::span<const SkippedLine> skipped = {};  // By an #if, just before this line.
};

class LineSource {
 public:
  virtual ~LineSource() = default;
  // The views stay valid until the next call. A block comment may join lines. Throws InputError.
  virtual bool Next(Line& line) = 0;
  // The next line whole, for blocks that are not assembly.
  virtual bool NextVerbatim(Line& line) = 0;
};

class LineReader final : public LineSource {
 public:
  LineReader(const Sources& sources, uint32_t file) : LineReader(sources, file, sources.files[file].text) {}
  // For text that stands in for the file's own.
  LineReader(const Sources& sources, uint32_t file, std::string_view text)
      : sources_(&sources), text_(text), file_(file) {}

  bool Next(Line& line) override;
  bool NextVerbatim(Line& line) override;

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

}  // namespace wavecnt::inline kernel
