#include "kernel/text/conditionals.h"

#include <fmt/core.h>

#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

bool SameText(std::string_view operands, bool quoted) {
  const size_t split = quoted ? operands.find(',', QuotedLength(operands)) : operands.find(',');
  if (split == std::string_view::npos) throw StatementError("expected two strings with a comma between them");
  return Trim(operands.substr(0, split)) == Trim(operands.substr(split + 1));
}

bool Holds(std::string_view directive, std::string_view operands, Symbols& symbols) {
  const std::string_view test = directive.substr(3);
  if (test == "b" || test == "nb") return operands.empty() == (test == "b");
  if (test == "c" || test == "nc") return SameText(operands, false) == (test == "c");
  if (test == "eqs" || test == "nes") return SameText(operands, true) == (test == "eqs");
  if (test == "def" || test == "ndef" || test == "notdef") {
    return symbols.IsDefined(Unquoted(operands)) == (test == "def");
  }
  if (test.empty() || test == "ne") return symbols.Evaluate(operands) != 0;
  if (test == "eq") return symbols.Evaluate(operands) == 0;
  if (test == "ge") return symbols.Evaluate(operands) >= 0;
  if (test == "gt") return symbols.Evaluate(operands) > 0;
  if (test == "le") return symbols.Evaluate(operands) <= 0;
  if (test == "lt") return symbols.Evaluate(operands) < 0;
  throw StatementError(fmt::format("unknown directive {}", directive));
}

}  // namespace

bool Conditionals::Handle(std::string_view directive, std::string_view operands, SourceLocation location,
                          Symbols& symbols) {
  if (directive.starts_with(".if")) {
    const bool skipped = skipping();
    const bool active = !skipped && Holds(directive, operands, symbols);
    open_.push_back({.location = location, .active = active, .settled = active || skipped});
    return true;
  }
  if (directive != ".else" && directive != ".elseif" && directive != ".endif") return false;
  if (open_.empty()) throw StatementError(fmt::format("{} without an .if", directive));
  if (directive == ".endif") {
    open_.pop_back();
    return true;
  }
  Open& open = open_.back();
  if (open.saw_else) throw StatementError(fmt::format("{} after .else", directive));
  open.saw_else = directive == ".else";
  open.active = !open.settled && (open.saw_else || symbols.Evaluate(operands) != 0);
  open.settled = open.settled || open.active;
  return true;
}

}  // namespace wavecnt::inline kernel
