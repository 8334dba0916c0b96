#include "kernel/text/unseen_text.h"

#include <algorithm>
#include <utility>

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr NamePatterns kTargetDirectives = ".amdgcn_target .amd_amdgpu_isa .hsa_code_object_isa";
// These run no code, and lead to no label that they name.
constexpr NamePatterns kInertDirectives =
    ".globl .global .weak .protected .hidden .type .size .text .section .rodata .data .p2align .align .balign .err "
    ".error .warning .print .if* .else* .endif .purgem .altmacro .noaltmacro .file .loc .ident .include";
constexpr NamePatterns kFinalMnemonics = "s_endpgm* s_branch s_setpc_* s_set_pc_* s_code_end";

bool Assigns(std::string_view statement) {
  const std::string_view first = LeadingName(statement);
  return TrimLeft(statement.substr(first.size())).starts_with('=') || NameMatches(Lowercase(first), ".set .equ .equiv");
}

// `.Lcase_\n` gives ".Lcase_*". A name with `\@` belongs to one expansion, and a parameter alone is named at the use.
void AddPastedNames(std::string_view statement, std::vector<std::string>& patterns) {
  while (statement.find('\\') != std::string_view::npos) {
    std::string_view word = statement.substr(0, statement.find_first_of(" \t,+-"));
    statement.remove_prefix(std::min(statement.size(), word.size() + 1));
    if (word.find('\\') == std::string_view::npos || word.find("\\@") != std::string_view::npos) continue;
    std::string pattern(LeadingName(word));
    for (word.remove_prefix(pattern.size()); word.starts_with('\\');) {
      const bool only_separates = word.starts_with("\\()");
      word.remove_prefix(only_separates ? 3 : 1);
      pattern += only_separates ? LeadingName(word) : "*";
      word.remove_prefix(LeadingName(word).size());
    }
    if (!pattern.empty() && pattern != "*") patterns.push_back(std::move(pattern));
  }
}

}  // namespace

bool UnseenEffects::Names(const std::string& label) const {
  return names.contains(label) ||
         std::ranges::any_of(patterns, [&](const std::string& pattern) { return MatchesAnyPattern(label, pattern); });
}

void UnseenText::OnUse(std::string_view macro, std::string_view code) {
  if (!skipped_macros_.empty() && skipped_macros_.contains(std::string(macro))) skipped_.emplace(std::string(code));
}

bool UnseenText::OnSkipped(std::string_view code) {
  const std::string_view statement = WithoutLabels(code);
  const std::string first = Lowercase(LeadingName(statement));
  if (first == ".macro" && macro_depth_++ == 0) {
    open_macro_ = LeadingName(TrimLeft(statement.substr(first.size())));
    return false;
  }
  if (macro_depth_ > 0) {
    if (first == ".endm" || first == ".endmacro") --macro_depth_;
    // A header with a guard defines its macros again, and alike, each time that it is skipped.
    const auto own = definitions_.find(open_macro_);
    if (macro_depth_ > 0 && !code.empty() && (own == definitions_.end() || !own->second.contains(std::string(code))))
      skipped_macros_[open_macro_].emplace(std::string(code));
    return false;
  }
  if (statement.empty()) return false;
  skipped_.emplace(std::string(statement));
  if (!first.empty() && !first.starts_with('.') && !Assigns(statement)) runs_on_ = !NameMatches(first, kFinalMnemonics);
  return true;
}

bool UnseenText::TakeRunsOn() { return std::exchange(runs_on_, false); }

void UnseenText::AddCDefinitions(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    std::string_view line = Trim(text.substr(0, LineEnd(text, 0)));
    text.remove_prefix(std::min(text.size(), LineEnd(text, 0) + 1));
    if (line.empty()) continue;
    if (line.starts_with('#') && LeadingName(TrimLeft(line.substr(1))) == "define") {
      line = TrimLeft(TrimLeft(line.substr(1)).substr(std::string_view("define").size()));
      name = LeadingName(line);
      line.remove_prefix(name.size());
      if (line.starts_with('(')) TakeUntil(line, ')');
    }
    const bool continues = line.ends_with('\\');
    if (!name.empty()) OnDefinition(name, Trim(line.substr(0, line.size() - (continues ? 1 : 0))));
    if (!continues) name.clear();
  }
}

UnseenEffects UnseenText::Effects(const Sources& sources, bool is_preprocessed) && {
  UnseenEffects effects;
  effects.may_change_target = has_missing_file_;
  for (const SourceFile& file : sources.files) {
    if (is_preprocessed && !skipped_.empty()) AddCDefinitions(file.text);
  }
  // Each with whether it would be a statement, and not just the value of a name.
  std::vector<std::pair<std::string_view, bool>> work;
  for (const std::string& statement : skipped_) work.emplace_back(statement, true);
  while (!work.empty()) {
    const std::string_view statement = WithoutLabels(work.back().first);
    const bool is_skipped = work.back().second;
    work.pop_back();
    const std::string first = Lowercase(LeadingName(statement));
    if (NameMatches(first, kTargetDirectives)) {
      effects.may_change_target = effects.may_change_target || !targets_.contains(std::string(statement));
      continue;
    }
    if (statement.starts_with('#') || NameMatches(first, kInertDirectives)) continue;
    effects.has_code = effects.has_code || (is_skipped && !Assigns(statement));
    AddPastedNames(statement, effects.patterns);
    AnyName(statement, [&](std::string_view name) {
      if (!effects.names.emplace(std::string(name)).second) return false;
      for (const Definitions* definitions : {&definitions_, &skipped_macros_}) {
        const auto found = definitions->find(std::string(name));
        if (found == definitions->end()) continue;
        for (const std::string& line : found->second) work.emplace_back(line, false);
      }
      return false;
    });
  }
  return effects;
}

}  // namespace wavecnt::inline kernel
