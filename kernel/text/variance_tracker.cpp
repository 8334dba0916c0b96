#include "kernel/text/variance_tracker.h"

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// The symbol or macro that the statement defines, if any.
std::string_view DefinedName(std::string_view code) {
  if (!code.starts_with('.') && code.find('=') == std::string_view::npos) return "";
  const std::string_view first = LeadingName(code);
  const std::string_view rest = TrimLeft(code.substr(first.size()));
  if (rest.starts_with('=')) return first;
  return first.starts_with('.') && first.size() <= std::string_view(".macro").size() &&
                 NameMatches(Lowercase(first), ".set .equ .equiv .macro")
             ? LeadingName(rest)
             : "";
}

}  // namespace

void VarianceTracker::OnConditional(std::string_view operands) {
  has_skipped_get_pc_ = false;
  ++counts_.conditionals;
  Raise(AnyName(operands, [](std::string_view /*name*/) { return true; }) ? Variance::kSwitch : Variance::kConditional);
}

bool VarianceTracker::OnStatement(std::string_view code, bool is_under_conditional) {
  const auto varies = [&](std::string_view name) {
    return varying_.contains(absl::string_view(name.data(), name.size()));
  };
  unseen_.OnStatement();
  statement_varies_ = !varying_.empty() && AnyName(code, varies);
  if (const std::string_view name = DefinedName(code); !name.empty()) {
    (statement_varies_ || is_under_conditional ? varying_ : settled_).emplace(std::string(name));
    statement_varies_ = false;
    unseen_.OnDefinition(name, code);
  }
  if (statement_varies_) Raise(Variance::kConditional);
  return statement_varies_;
}

// Whatever it would define varies: by itself, in the body of a macro that it uses, or in a file that it includes.
void VarianceTracker::AddNamesDefinedBy(std::string_view code, const SourceLocation* skipped_at) {
  absl::flat_hash_set<std::string> opened;
  for (std::vector<std::string> work = {std::string(code)}; !work.empty();) {
    const std::string line = std::move(work.back());
    work.pop_back();
    const std::string_view statement = WithoutLabels(TrimLeft(line));
    const std::string first(LeadingName(statement));
    if (skipped_at != nullptr) NoteDistance(statement, *skipped_at);
    may_renumber_ = may_renumber_ || NameMatches(Lowercase(first), "s_set_gpr_idx_* s_set_vgpr_msb");
    may_set_register_ = may_set_register_ || Lowercase(first).starts_with("s_setreg_");
    if (const std::string_view name = DefinedName(statement); !name.empty()) AddVaryingName(name);
    if (first == ".include" || (statement.starts_with('#') && statement.find("include") != std::string_view::npos))
      varying_.merge(settled_);
    if (const auto macro = macro_lines_.find(first); macro != macro_lines_.end() && opened.insert(first).second) {
      const auto defines_argument = [](const std::string& own) {
        return own.find('\\') < own.find_first_of(",=") && NameMatches(own, ".set* .equ* *=*");
      };
      if (std::ranges::any_of(macro->second, defines_argument)) skipped_macros_.insert(first);
      std::ranges::move(macro->second, std::back_inserter(work));
      if (skipped_at != nullptr) macro_lines_.erase(macro);
    }
    if (!skipped_macros_.contains(first)) continue;
    AnyName(statement.substr(first.size()), [&](std::string_view name) {
      AddVaryingName(name);
      return false;
    });
  }
}

void VarianceTracker::NoteDistance(std::string_view code, SourceLocation location) {
  using enum SkippedDistance::Kind;
  const std::string mnemonic = Lowercase(LeadingName(code));
  const std::optional<int64_t> words = ParseInteger(Trim(code.substr(std::max(mnemonic.size(), code.rfind(',') + 1))));
  if (words && NameMatches(mnemonic, "s_branch s_cbranch_* s_call_*"))
    distances_.push_back({kBranch, location, static_cast<int16_t>(*words)});
  if (mnemonic == ".org") distances_.push_back({kOrigin, location});
  if (NameMatches(mnemonic, "s_getpc_* s_get_pc_*")) {
    has_skipped_get_pc_ = true;
    distances_.push_back({kGetPc, location});
  } else if (NameMatches(code, "*@rel* *@gotpcrel*") && !has_skipped_get_pc_) {
    distances_.push_back({kAddend, location});
  } else if (has_skipped_get_pc_ && mnemonic.starts_with("s_add") && !words && !distances_.empty() &&
             distances_.back().kind == kGetPc) {
    distances_.pop_back();  // The same arm adds a symbol to the address, so it is no count of bytes.
  }
}

}  // namespace wavecnt::inline kernel
