// Expands macros, repeats, conditionals and includes into plain statements.
//
// LLVM's parser could do this, but it keeps no map from an expansion back to its body and cannot be stopped in a
// runaway repeat. Here each statement keeps its place and its chain of expansions, and every loop has a limit.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/source.h"
#include "kernel/text/conditionals.h"
#include "kernel/text/line_reader.h"
#include "kernel/text/macro.h"
#include "kernel/text/variance_tracker.h"

namespace wavecnt::inline kernel {

struct Statement {
  enum class Kind : uint8_t { kEmpty, kLabel, kDirective, kOther };

  Kind kind = Kind::kEmpty;
  std::string_view text;      // All of it.
  std::string directive;      // In lower case.
  std::string_view operands;  // Of a directive.
  std::string_view comment;
};

class Preprocessor {
 public:
  // Reads `lines`, and adds to `sources` the includes and expansions that it meets.
  Preprocessor(Sources& sources, std::unique_ptr<LineSource> lines, std::vector<std::string> include_directories,
               Symbols& symbols);

  // The views stay valid until the next call. Throws InputError, or StatementError about location().
  bool Next(Statement& statement);

  // The lines up to the directive `end`, indented as they are written, without their comments.
  std::string TakeBlock(std::string_view end);

  SourceLocation location() const { return line_.location; }
  // Whether a macro or a repeat put its arguments into the line.
  bool is_substituted() const { return is_substituted_; }
  // Whether another setting may leave it out.
  bool MayBeLeftOut() const;
  // As .include looks for it.
  std::optional<std::string> FindFile(std::string_view name) const;
  VarianceTracker& variance() { return variance_; }

 private:
  struct BodyLine {
    std::string code;
    std::string comment;
    SourceLocation location;
    uint32_t indent;
    Variance before;
    bool is_under_conditional;
    std::vector<SkippedLine> skipped;
  };
  using Body = std::shared_ptr<const std::vector<BodyLine>>;

  struct Macro {
    std::vector<MacroParameter> parameters;
    Body body;
    uint64_t uses = 0;
  };

  // A file being read, or a body being expanded.
  struct Frame {
    std::unique_ptr<LineSource> file;
    Body body;
    size_t next_line = 0;
    uint64_t repetitions_left = 0;
    std::vector<std::string> values;  // Of an .irp, one for each repetition.
    Substitution substitution;
    uint32_t expansion = 0;
    size_t conditional_depth = 0;
    bool varies = false;  // A varying name chose the body or the count.
  };

  bool ReadLine(bool verbatim = false);
  bool ReadLineOfFrame(Frame& frame, bool verbatim = false);
  bool Classify(Statement& statement);
  bool IsActive(std::string_view code);
  void Skip(std::string_view code, SourceLocation location);
  void NoteUnseen(std::string_view code);
  bool HandleDirective(std::string_view directive, std::string_view operands);
  bool ExpandIfMacro(std::string_view text);
  Body TakeBody(bool is_macro);
  void DefineMacro(std::string_view operands);
  void Repeat(std::string_view directive, std::string_view operands);
  void Include(std::string_view name);
  void ExitMacro();
  Frame& Push(Expansion expansion);
  Expansion ExpansionHere(std::string_view name) const;
  Symbols* alternate() { return alternate_ ? &symbols_ : nullptr; }

  Sources& sources_;
  std::vector<std::string> include_directories_;
  Symbols& symbols_;
  std::deque<Frame> frames_;
  Conditionals conditionals_;
  VarianceTracker variance_;
  bool statement_varies_ = false;
  absl::flat_hash_map<std::string, Macro> macros_;
  absl::flat_hash_map<std::string, uint32_t> included_;
  absl::flat_hash_set<std::string> skipped_files_;
  Line line_;
  bool line_has_more_ = false;
  bool is_substituted_ = false;
  std::string expanded_;
  uint64_t macros_expanded_ = 0;
  uint64_t lines_expanded_ = 0;
  uint64_t bytes_expanded_ = 0;
  bool alternate_ = false;
};

}  // namespace wavecnt::inline kernel
