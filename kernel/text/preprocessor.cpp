#include "kernel/text/preprocessor.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "kernel/annotation.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr size_t kMaxNesting = 200;
constexpr uint64_t kMaxExpandedLines = 16'000'000;
constexpr uint64_t kMaxExpandedBytes = uint64_t{512} << 20;

[[noreturn]] void ThrowTooLarge() {
  throw StatementError("macros, repeats and includes expand past the limit of 16 million lines or 512 MiB");
}

bool OpensBody(std::string_view directive, bool is_macro) {
  if (is_macro) return directive == ".macro";
  return directive == ".rept" || directive == ".rep" || directive == ".irp" || directive == ".irpc";
}

bool ClosesBody(std::string_view directive, bool is_macro) {
  return is_macro ? directive == ".endm" || directive == ".endmacro" : directive == ".endr";
}

// Of a line of YAML. The assembler takes out its own comments first.
std::string WithoutComments(std::string_view line) {
  std::string code(line.substr(0, CodeEnd(line, 0)));
  const std::string_view rest = line.substr(code.size());
  const size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
  if (close == std::string_view::npos || !Trim(code).empty()) return code;
  const std::string_view after = rest.substr(close + 2);
  return code.append(after.substr(0, CodeEnd(after, 0)));
}

bool IsAssignment(std::string_view after_name) { return after_name.starts_with('=') && !after_name.starts_with("=="); }

// Of an .include or an #include.
std::optional<std::string_view> IncludedName(std::string_view line) {
  const bool is_for_c = line.starts_with('#');
  if (is_for_c) line = TrimLeft(line.substr(1));
  if (Lowercase(LeadingName(line)) != (is_for_c ? "include" : ".include")) return std::nullopt;
  line = TrimLeft(line.substr(LeadingName(line).size()));
  return line.empty() ? line : line.substr(1, line.find_first_of("\">", 1) - 1);
}

}  // namespace

Preprocessor::Preprocessor(Sources& sources, std::unique_ptr<LineSource> lines,
                           std::vector<std::string> include_directories, Symbols& symbols)
    : sources_(sources), include_directories_(std::move(include_directories)), symbols_(symbols) {
  frames_.emplace_back().file = std::move(lines);
}

bool Preprocessor::Next(Statement& statement) {
  while (std::exchange(line_has_more_, false) || ReadLine()) {
    if (Classify(statement)) return true;
  }
  if (conditionals_.depth() > 0) throw sources_.Error(conditionals_.innermost(), "this .if has no .endif");
  return false;
}

std::string Preprocessor::TakeBlock(std::string_view end) {
  const SourceLocation start = location();
  std::string block;
  while (ReadLine(true)) {
    if (LeadingName(TrimLeft(line_.code)) == end) return block;
    block.append(line_.indent, ' ').append(WithoutComments(line_.code)).push_back('\n');
  }
  throw sources_.Error(start, fmt::format("this block has no {}", end));
}

bool Preprocessor::ReadLine(bool verbatim) {
  for (; !frames_.empty(); frames_.pop_back()) {
    if (ReadLineOfFrame(frames_.back(), verbatim)) {
      variance_.Raise(line_.before);
      for (const SkippedLine& skipped : line_.skipped) Skip(skipped.code, skipped.location);
      if (!line_.skipped.empty()) variance_.OnConditional("");
      return true;
    }
    if (frames_.back().varies) variance_.Raise(Variance::kSwitch);
  }
  return false;
}

bool Preprocessor::ReadLineOfFrame(Frame& frame, bool verbatim) {
  is_substituted_ = false;
  if (frame.file != nullptr) {
    if (!(verbatim ? frame.file->NextVerbatim(line_) : frame.file->Next(line_))) return false;
  } else {
    if (frame.next_line == frame.body->size()) {
      if (frame.repetitions_left == 0) return false;
      --frame.repetitions_left;
      frame.next_line = 0;
      const uint64_t repetition = ++frame.substitution.repetition;
      if (!frame.values.empty()) frame.substitution.bindings.front().value = frame.values[repetition];
    }
    const BodyLine& body_line = (*frame.body)[frame.next_line++];
    line_ = {.code = body_line.code,
             .comment = body_line.comment,
             .location = body_line.location,
             .indent = body_line.indent,
             .before = body_line.before,
             .is_under_conditional = body_line.is_under_conditional,
             .skipped = body_line.skipped};
    if (frame.substitution.alternate || line_.code.find('\\') != std::string_view::npos) {
      frame.substitution.Apply(body_line.code, expanded_);
      is_substituted_ = expanded_ != body_line.code;
      line_.code = Trim(expanded_);
    }
  }
  line_.location.expansion = frame.expansion;
  if (frame.expansion != 0) {
    bytes_expanded_ += line_.indent + line_.code.size() + line_.comment.size();
    if (++lines_expanded_ > kMaxExpandedLines || bytes_expanded_ > kMaxExpandedBytes) ThrowTooLarge();
  }
  return true;
}

bool Preprocessor::Classify(Statement& statement) {
  const std::string_view code = line_.code;
  statement.text = code;
  statement.comment = line_.comment;
  if (const size_t label = conditionals_.skipping() ? 0 : LabelLength(code); label > 0) {
    statement.kind = Statement::Kind::kLabel;
    statement.text = code.substr(0, label);
    statement.comment = {};
    line_.code = TrimLeft(code.substr(label));
    line_has_more_ = true;
    return true;
  }
  if (code.starts_with('.')) {
    statement.directive = Lowercase(LeadingName(code));
    statement.operands = TrimLeft(code.substr(statement.directive.size()));
    if (!IsAssignment(statement.operands)) {
      statement.kind = Statement::Kind::kDirective;
      if (conditionals_.Handle(statement.directive, statement.operands, location(), symbols_)) {
        variance_.OnConditional(statement.operands);
        return false;
      }
      return IsActive(code) && !ExpandIfMacro(code) && !HandleDirective(statement.directive, statement.operands);
    }
  }
  statement.kind = code.empty() ? Statement::Kind::kEmpty : Statement::Kind::kOther;
  return IsActive(code) && !ExpandIfMacro(code);
}

bool Preprocessor::IsActive(std::string_view code) {
  if (conditionals_.skipping()) {
    Skip(code, location());
    return false;
  }
  statement_varies_ = variance_.OnStatement(code, MayBeLeftOut());
  return true;
}

bool Preprocessor::MayBeLeftOut() const {
  return conditionals_.depth() > 0 || line_.is_under_conditional || std::ranges::any_of(frames_, &Frame::varies);
}

void Preprocessor::Skip(std::string_view code, SourceLocation location) {
  variance_.OnSkipped(code, location);
  NoteUnseen(code);
}

// A file that skipped text includes is skipped text too.
void Preprocessor::NoteUnseen(std::string_view code) {
  UnseenText& unseen = variance_.unseen();
  std::deque<std::string> texts;
  for (std::vector<std::string_view> work = {code}; !work.empty();) {
    std::string_view& text = work.back();
    const std::string_view line = Trim(text.substr(0, text.starts_with('#') ? LineEnd(text, 0) : CodeEnd(text, 0)));
    text = TrimLeft(text.substr(std::min(text.size(), LineEnd(text, 0) + 1)));
    if (text.empty()) work.pop_back();
    if (!unseen.OnSkipped(line)) continue;
    const std::optional<std::string_view> name = IncludedName(line);
    if (!name) continue;
    try {
      const std::optional<std::string> path = FindFile(*name);
      if (!path) unseen.OnMissingFile();
      if (path && skipped_files_.insert(*path).second) work.emplace_back(texts.emplace_back(ReadFileBytes(*path)));
    } catch (const InputError&) {
      unseen.OnMissingFile();
    }
  }
}

bool Preprocessor::HandleDirective(std::string_view directive, std::string_view operands) {
  if (OpensBody(directive, true)) {
    DefineMacro(operands);
  } else if (OpensBody(directive, false)) {
    Repeat(std::string(directive), operands);
  } else if (directive == ".include") {
    Include(Unquoted(operands));
  } else if (directive == ".exitm") {
    ExitMacro();
  } else if (directive == ".purgem") {
    if (macros_.erase(std::string(operands)) == 0) throw StatementError(fmt::format("no macro is named {}", operands));
  } else if (directive == ".altmacro" || directive == ".noaltmacro") {
    alternate_ = directive == ".altmacro";
  } else if (directive == ".end") {
    frames_.clear();
    conditionals_.CloseDownTo(0);
  } else if (ClosesBody(directive, true) || ClosesBody(directive, false)) {
    throw StatementError(fmt::format("{} closes nothing", directive));
  } else {
    return false;
  }
  return true;
}

bool Preprocessor::ExpandIfMacro(std::string_view text) {
  if (macros_.empty()) return false;
  const std::string_view name = LeadingName(text);
  const auto found = macros_.find(absl::string_view(name.data(), name.size()));
  const std::string_view arguments = TrimLeft(text.substr(name.size()));
  if (found == macros_.end() || IsAssignment(arguments)) return false;
  Macro& macro = found->second;
  variance_.unseen().OnUse(name, text);
  Substitution substitution = {.bindings = BindMacroArguments(macro.parameters, arguments, alternate()),
                               .macros_expanded = macros_expanded_++,
                               .repetition = macro.uses++,
                               .alternate = alternate_};
  Frame& frame = Push(ExpansionHere(name));
  frame.body = macro.body;
  frame.substitution = std::move(substitution);
  return true;
}

Preprocessor::Body Preprocessor::TakeBody(bool is_macro) {
  const SourceLocation start = location();
  auto body = std::make_shared<std::vector<BodyLine>>();
  for (int depth = 1; ReadLineOfFrame(frames_.back());) {
    const std::string directive = line_.code.starts_with('.') ? Lowercase(LeadingName(line_.code)) : "";
    if (OpensBody(directive, is_macro)) ++depth;
    const bool closes = ClosesBody(directive, is_macro) && --depth == 0;
    const bool annotated = !closes && line_.comment.find(kAnnotationMarker) != std::string_view::npos;
    const std::string_view code = closes ? "" : line_.code;
    if (annotated || !code.empty() || line_.before != Variance::kNone) {
      body->push_back({std::string(code),
                       std::string(annotated ? line_.comment : ""),
                       line_.location,
                       line_.indent,
                       line_.before,
                       line_.is_under_conditional,
                       {line_.skipped.begin(), line_.skipped.end()}});
    }
    if (closes) return body;
  }
  throw sources_.Error(start, is_macro ? "this macro has no .endm" : "this repeat has no .endr");
}

void Preprocessor::DefineMacro(std::string_view operands) {
  std::string name(LeadingName(operands));
  if (name.empty()) throw StatementError(".macro needs a name");
  if (macros_.contains(name)) throw StatementError(fmt::format("the macro {} is already defined", name));
  Macro macro;
  macro.parameters = ParseMacroParameters(operands.substr(name.size()));
  macro.body = TakeBody(true);
  bool may_have_left = false;
  for (const BodyLine& line : *macro.body) {
    variance_.OnMacroLine(name, line.code);
    if (may_have_left) variance_.OnVaryingBody(line.code);
    may_have_left = may_have_left || Lowercase(LeadingName(line.code)) == ".exitm";
  }
  sources_.macro_names.insert(name);
  macros_.emplace(std::move(name), std::move(macro));
}

void Preprocessor::Repeat(std::string_view directive, std::string_view operands) {
  Substitution substitution = {.bindings = {}, .macros_expanded = macros_expanded_, .alternate = alternate_};
  std::vector<std::string> values;
  int64_t count = 0;
  if (directive.starts_with(".rep")) {
    count = symbols_.Evaluate(operands);
    if (count < 0) throw StatementError("the count of a repeat is negative");
  } else {
    const std::string_view name = Trim(TakeUntil(operands, ','));
    if (name.empty() || name != LeadingName(name)) throw StatementError("expected a name, a comma and values");
    if (directive == ".irp") {
      values = SplitMacroArguments(operands, alternate());
    } else {
      for (const char c : Unquoted(Trim(operands))) values.emplace_back(1, c);
    }
    count = std::ssize(values);
    if (count > 0) substitution.bindings.push_back({std::string(name), values.front()});
  }
  Expansion expansion = ExpansionHere(directive);
  Body body = TakeBody(false);
  if (statement_varies_) {
    variance_.Raise(Variance::kSwitch);
    for (const BodyLine& line : *body) {
      variance_.OnVaryingBody(line.code);
      if (count == 0) NoteUnseen(line.code);
    }
  }
  if (count == 0 || body->empty()) return;
  line_.location = expansion.site;
  if (static_cast<uint64_t>(count) > kMaxExpandedLines / body->size()) ThrowTooLarge();
  Frame& frame = Push(std::move(expansion));
  frame.body = std::move(body);
  frame.repetitions_left = static_cast<uint64_t>(count) - 1;
  frame.values = std::move(values);
  frame.substitution = std::move(substitution);
}

std::optional<std::string> Preprocessor::FindFile(std::string_view name) const {
  namespace fs = std::filesystem;
  std::vector<fs::path> candidates = {name};
  for (const std::string& directory : include_directories_) candidates.push_back(fs::path(directory) / name);
  candidates.push_back(fs::path(sources_.Path(location())).parent_path() / name);
  const auto found = std::ranges::find_if(candidates, [](const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
  });
  return found == candidates.end() ? std::nullopt : std::optional(found->string());
}

void Preprocessor::Include(std::string_view name) {
  const std::optional<std::string> found = FindFile(name);
  if (!found) {
    throw StatementError(fmt::format("cannot find the included file '{}'; -I adds a directory to search", name));
  }
  const auto [entry, is_new] = included_.try_emplace(*found, static_cast<uint32_t>(sources_.files.size()));
  if (is_new) sources_.files.push_back(DecodeSource(entry->first, ReadFileBytes(entry->first)));
  Push(ExpansionHere(".include")).file = std::make_unique<LineReader>(sources_, entry->second);
}

void Preprocessor::ExitMacro() {
  if (frames_.back().file != nullptr) throw StatementError(".exitm outside a macro");
  conditionals_.CloseDownTo(frames_.back().conditional_depth);
  variance_.Raise(Variance::kConditional);
  const Frame& frame = frames_.back();
  for (const BodyLine& line : std::span(*frame.body).subspan(frame.next_line)) NoteUnseen(line.code);
  frames_.pop_back();
}

Expansion Preprocessor::ExpansionHere(std::string_view name) const {
  const bool annotated = line_.comment.find(kAnnotationMarker) != std::string_view::npos;
  return {std::string(name), location(), std::string(annotated ? line_.comment : "")};
}

Preprocessor::Frame& Preprocessor::Push(Expansion expansion) {
  if (frames_.size() > kMaxNesting) {
    throw StatementError(fmt::format("macros and includes are nested more than {} deep", kMaxNesting));
  }
  Frame& frame = frames_.emplace_back();
  frame.expansion = static_cast<uint32_t>(sources_.expansions.size());
  frame.conditional_depth = conditionals_.depth();
  frame.varies = statement_varies_;
  if (frame.varies) variance_.Raise(Variance::kSwitch);
  sources_.expansions.push_back(std::move(expansion));
  return frame;
}

}  // namespace wavecnt::inline kernel
