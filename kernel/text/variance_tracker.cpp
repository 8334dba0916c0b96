#include "kernel/text/variance_tracker.h"

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

// The symbol or macro that the statement defines, if any.
std::string_view DefinedName(std::string_view code) {
  const std::string_view first = LeadingName(code);
  const std::string_view rest = TrimLeft(code.substr(first.size()));
  if (rest.starts_with('=')) return first;
  return first.starts_with('.') && NameMatches(Lowercase(first), ".set .equ .equiv .macro") ? LeadingName(rest) : "";
}

}  // namespace

void VarianceTracker::OnConditional(std::string_view operands) {
  Raise(AnyName(operands, [](std::string_view /*name*/) { return true; }) ? Variance::kSwitch : Variance::kConditional);
}

bool VarianceTracker::OnStatement(std::string_view code, bool is_under_conditional) {
  const auto varies = [&](std::string_view name) {
    return varying_.contains(absl::string_view(name.data(), name.size()));
  };
  statement_varies_ = !varying_.empty() && AnyName(code, varies);
  if (!statement_varies_ && !is_under_conditional) return false;
  if (const std::string_view name = DefinedName(code); !name.empty()) {
    AddVaryingName(name);
    statement_varies_ = false;
  }
  if (statement_varies_) Raise(Variance::kConditional);
  return statement_varies_;
}

}  // namespace wavecnt
