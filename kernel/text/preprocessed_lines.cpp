#include "kernel/text/preprocessed_lines.h"

#include <algorithm>
#include <utility>

#include "kernel/annotation.h"
#include "kernel/text/c_preprocessor.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr NamePatterns kConditionals = "if ifdef ifndef elif elifdef elifndef else endif";

std::string WithoutSpace(std::string_view text) {
  std::string dense(text);
  std::erase_if(dense, IsSpace);
  return dense;
}

// As against the prose of a block comment: a name alone, or with arguments.
bool MayBeMacro(std::string_view code) {
  code = WithoutLabels(code);
  const std::string_view rest = TrimLeft(code.substr(LeadingName(code).size()));
  return !LeadingName(code).empty() && (rest.empty() || rest.starts_with('('));
}

bool HasAnnotation(std::string_view text) { return text.find(kAnnotationMarker) != std::string_view::npos; }

}  // namespace

PreprocessedLines::PreprocessedLines(Sources& sources, std::string_view output, bool has_flags)
    : sources_(sources), output_(sources, 0, output), macros_may_vary_(has_flags) {}

bool PreprocessedLines::Read(Line& line, bool verbatim) {
  while (queue_.empty() && (verbatim ? output_.NextVerbatim(line) : output_.Next(line))) {
    const bool is_marker =
        (verbatim || line.code.empty()) && TakeMarker(verbatim ? line.code : line.comment, line.location.line);
    if (is_marker || file_ == nullptr || (!verbatim && line.code.empty() && line.comment.empty())) continue;
    Place(line);
    if (verbatim && macros_may_vary_ && WithoutSpace(line.code) != WithoutSpace(sources_.Line(line.location)))
      line.before = std::max(line.before, Variance::kConditional);
    if (!verbatim) CompareWithWritten(line);
    if (!verbatim) RestoreAnnotations(line);
    queue_.push_back(line);
  }
  // The text may end under a conditional.
  if (queue_.empty() && file_ != nullptr) {
    SkipTo(static_cast<uint32_t>(file_->line_starts.size()) + 1);
    given_ = std::exchange(skipped_, {});
    queue_.push_back({.code = {}, .comment = {}, .location = LocationOf(1), .skipped = given_});
    file_ = nullptr;
  }
  if (queue_.empty()) return false;
  line = queue_.front();
  queue_.pop_front();
  return true;
}

// # LINE "PATH" FLAGS, where the flag 1 opens an included file.
bool PreprocessedLines::TakeMarker(std::string_view text, uint32_t output_line) {
  const std::optional<int64_t> number = ParseInteger(TakeHashDirective(text));
  if (!number || !text.starts_with('"')) return false;
  const std::string path = TakeString(text);
  File* next = path.starts_with('<') ? nullptr : &FileNamed(path);
  if (next != file_) {
    // Before the first line, the built-in definitions come between two markers for the main file.
    if (file_ != nullptr && (next != nullptr || line_ > 0))
      SkipTo(text.starts_with('1') ? static_cast<uint32_t>(output_line + line_shift_)
                                   : static_cast<uint32_t>(file_->line_starts.size()) + 1);
    if (next != nullptr && text.starts_with('1')) next->is_included_under_conditional = IsUnderConditional();
    line_ = static_cast<uint32_t>(std::max<int64_t>(*number - 1, 0));
  }
  file_ = next;
  line_shift_ = *number - output_line - 1;
  return true;
}

PreprocessedLines::File& PreprocessedLines::FileNamed(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& file = entry->second;
  if (!is_new) return file;
  if (path != kPreprocessedName) {
    file.index = static_cast<uint32_t>(sources_.files.size());
    sources_.files.push_back(DecodeSource(path.starts_with("./") ? path.substr(2) : path, ReadFileBytes(path)));
  }
  LineReader lines(sources_, file.index);
  int depth = 0;
  for (Line line; lines.NextVerbatim(line);) {
    file.line_starts.push_back(line.location.offset +
                               static_cast<uint32_t>(line.code.size() - TrimLeft(line.code).size()));
    const std::string_view directive = TakeHashDirective(line.code);
    if (!NameMatches(directive, kConditionals)) continue;
    depth += directive.starts_with("if") ? 1 : directive == "endif" ? -1 : 0;
    file.depth_after[line.location.line] = depth;
    macros_may_vary_ = true;
  }
  if (file.line_starts.empty()) file.line_starts.push_back(0);
  return file;
}

bool PreprocessedLines::IsUnderConditional() const {
  if (file_ == nullptr) return false;
  const auto after = file_->depth_after.upper_bound(line_);
  return file_->is_included_under_conditional || (after != file_->depth_after.begin() && std::prev(after)->second > 0);
}

// The lines up to this one gave no output. Those under a conditional may have been left out by it, and a macro on any
// of them may have expanded to nothing.
void PreprocessedLines::SkipTo(uint32_t number) {
  for (++line_; line_ < number && line_ <= file_->line_starts.size(); ++line_) {
    const std::string_view written = TrimLeft(sources_.Line(LocationOf(line_)));
    const std::string_view code = TrimRight(written.substr(0, CodeEnd(written, 0)));
    const bool is_prose = code.empty() || code.starts_with('*') ||
                          (code.starts_with('#') && code.find("include") == std::string_view::npos);
    if (file_->depth_after.contains(line_) ||
        (macros_may_vary_ && !is_prose && !code.starts_with('#') && MayBeMacro(code)))
      pending_ = Variance::kSwitch;
    if (!is_prose && IsUnderConditional()) skipped_.push_back({code, LocationOf(line_)});
  }
  line_ = number;
}

void PreprocessedLines::Place(Line& line) {
  const auto number =
      static_cast<uint32_t>(std::clamp<int64_t>(line.location.line + line_shift_, 1, std::ssize(file_->line_starts)));
  last_code_line_ = std::min(line_, number - 1);
  SkipTo(number);
  given_ = std::exchange(skipped_, {});
  line.location = LocationOf(number);
  line.is_under_conditional = IsUnderConditional();
  line.before = std::exchange(pending_, Variance::kNone);
  line.skipped = given_;
}

void PreprocessedLines::CompareWithWritten(Line& line) {
  // A line may open with the end of a block comment.
  const std::string_view written = sources_.Line(line.location);
  if (const size_t close = written.find("*/");
      close < written.find("/*") && !line.code.empty() && !written.substr(0, close).starts_with(line.code))
    line.location.offset = static_cast<uint32_t>(&written[close] + 2 - sources_.files[file_->index].text.data());
  const std::string_view code = WithoutLabels(line.code);
  const std::string_view statement = sources_.Statement(line.location);
  if (WithoutSpace(code) == WithoutSpace(statement) ||
      WithoutSpace(code) == WithoutSpace(sources_.Extent(line.location).code))
    return;
  const bool keeps_mnemonic = LeadingName(code) == LeadingName(statement);
  const std::string_view labels = line.code.substr(0, line.code.size() - code.size());
  const auto written_labels = std::count(written.data(), statement.data(), ':');
  if (file_->index == 0)
    sources_.substituted_lines[line.location.line] = std::ranges::count(labels, ':') > written_labels;
  if (!macros_may_vary_) return;
  line.is_under_conditional = true;
  pending_ = keeps_mnemonic && !code.starts_with('.') ? Variance::kConditional : Variance::kSwitch;
  line.before = std::max(line.before, pending_);
}

// The preprocessor has dropped those that are C comments: on this line, and on the lines of comment just above it.
void PreprocessedLines::RestoreAnnotations(Line& line) {
  for (uint32_t above = line.location.line - 1; above > last_code_line_; --above) {
    const std::string_view written = TrimLeft(sources_.Line(LocationOf(above)));
    if (CodeEnd(written, 0) > 0) break;
    if (HasAnnotation(written)) queue_.push_front({.code = {}, .comment = written, .location = LocationOf(above)});
  }
  const std::string_view written = sources_.Line(line.location);
  if (!HasAnnotation(line.comment) && HasAnnotation(written)) line.comment = written.substr(CodeEnd(written, 0));
}

}  // namespace wavecnt::inline kernel
