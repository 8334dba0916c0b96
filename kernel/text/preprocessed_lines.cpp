#include "kernel/text/preprocessed_lines.h"

#include <algorithm>
#include <utility>

#include "kernel/text/c_preprocessor.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

constexpr std::string_view kConditionals = "if ifdef ifndef elif elifdef elifndef else endif";

std::string WithoutSpace(std::string_view text) {
  std::string dense(text);
  std::erase_if(dense, IsSpace);
  return dense;
}

std::string_view WithoutLabels(std::string_view code) {
  while (const size_t label = LabelLength(code)) code = TrimLeft(code.substr(label));
  return code;
}

}  // namespace

PreprocessedLines::PreprocessedLines(Sources& sources, std::string_view output, bool has_flags)
    : sources_(sources), output_(sources, 0, output), macros_may_vary_(has_flags) {}

bool PreprocessedLines::Read(Line& line, bool verbatim) {
  while (verbatim ? output_.NextVerbatim(line) : output_.Next(line)) {
    const bool is_marker =
        (verbatim || line.code.empty()) && TakeMarker(verbatim ? line.code : line.comment, line.location.line);
    if (is_marker || file_ == nullptr) continue;
    Place(line, verbatim);
    return true;
  }
  return false;
}

// # LINE "PATH" FLAGS, where the flag 1 opens an included file.
bool PreprocessedLines::TakeMarker(std::string_view text, uint32_t output_line) {
  const std::optional<int64_t> number = ParseInteger(TakeHashDirective(text));
  if (!number || !text.starts_with('"')) return false;
  const std::string path = TakeString(text);
  File* next = path.starts_with('<') ? nullptr : &FileNamed(path);
  if (next != nullptr && text.starts_with('1')) next->is_included_under_conditional = IsUnderConditional();
  if (next != file_) {
    if (file_ != nullptr && file_->depth_after.upper_bound(line_) != file_->depth_after.end())
      pending_ = Variance::kSwitch;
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

void PreprocessedLines::Place(Line& line, bool verbatim) {
  const auto number =
      static_cast<uint32_t>(std::clamp<int64_t>(line.location.line + line_shift_, 1, std::ssize(file_->line_starts)));
  if (file_->depth_after.upper_bound(line_) != file_->depth_after.upper_bound(number)) pending_ = Variance::kSwitch;
  line_ = number;
  line.location = {.file = file_->index, .offset = file_->line_starts[number - 1], .line = number};
  line.is_under_conditional = IsUnderConditional();
  line.before = std::exchange(pending_, Variance::kNone);
  if (verbatim) return;

  // A line may open with the end of a block comment.
  const std::string_view written = sources_.Line(line.location);
  if (const size_t close = written.find("*/");
      close < written.find("/*") && close < CodeEnd(written, 0) && !line.code.empty())
    line.location.offset = static_cast<uint32_t>(&written[close] + 2 - sources_.files[file_->index].text.data());
  // The preprocessor keeps comments only if it may take such a line for text.
  if (const size_t close = line.comment.rfind("*/");
      line.code.empty() && line.comment.starts_with("/*") && close != std::string_view::npos) {
    std::string_view rest = line.comment.substr(close + 2);
    const std::string_view directive = TakeHashDirective(rest);
    if (NameMatches(directive, kConditionals) || NameMatches(directive, "define undef include"))
      throw sources_.Error(line.location,
                           "a preprocessor directive after a comment is not read; give it a line of its own");
  }

  const std::string_view code = WithoutLabels(line.code);
  const std::string_view statement = sources_.Statement(line.location);
  if (WithoutSpace(code) == WithoutSpace(statement)) return;
  if (code.empty() && line.comment.starts_with("/*")) return;  // The last line of a comment is no statement.
  if (statement.starts_with('#') || WithoutSpace(code) == WithoutSpace(sources_.Extent(line.location).code)) return;
  if (file_->index == 0) sources_.substituted_lines.insert(number);
  if (!macros_may_vary_) return;
  const bool keeps_mnemonic = !code.starts_with('.') && LeadingName(code) == LeadingName(statement);
  pending_ = keeps_mnemonic ? Variance::kConditional : Variance::kSwitch;
  line.before = std::max(line.before, pending_);
}

}  // namespace wavecnt
