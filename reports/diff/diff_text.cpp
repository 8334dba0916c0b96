#include <fmt/core.h>
#include <ranges>
#include "kernel/wording.h"
#include "reports/change_text.h"
#include "reports/diff/diff_report.h"
#include "reports/finding_text.h"
#include "support/colour.h"
#include "support/printable.h"

namespace wavecnt {
namespace {

struct Limits {
  size_t functions = 5;  // In full. Others get a line each, if they have no new error.
  size_t rows = 20;
  size_t findings = 5;
  size_t waits = 20;
  size_t changes = 3;
};

class DiffWriter {
 public:
  DiffWriter(bool lists_all, bool colour) : colour_(colour) {
    if (lists_all) limits_ = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
  }

  std::string Write(const DiffReport& report) && {
    size_t count = 0;
    const std::vector<const FunctionDiff*> functions = MostChangedFirst(report);
    for (const FunctionDiff* function : functions) {
      const bool is_in_full = count++ < limits_.functions || !function->new_findings.findings.empty();
      if (is_in_full || count <= limits_.functions + limits_.rows) AddHeading(*function);
      if (is_in_full) AddDetails(*function);
    }
    if (count > limits_.functions) {
      text_ +=
          In(Ink::kFaint, fmt::format("{} changed; --kernel or --all shows more of them", Counted(count, "function"))) +
          "\n\n";
    }
    return text_ + In(Ink::kBold, Verdict(report)) + "\n";
  }

 private:
  std::string In(Ink ink, std::string_view text) const { return Paint(colour_, ink, Printable(text)); }

  void AddHeading(const FunctionDiff& function) {
    text_ += fmt::format("{} ({}): {}\n", In(Ink::kBold, Demangled(function.name)), function.target, Summary(function));
  }

  void AddRest(size_t all, size_t shown, std::string_view noun) {
    if (all > shown)
      text_ += In(Ink::kFaint, fmt::format("  and {}; --all lists them", Counted(all - shown, noun))) + "\n";
  }

  void AddDetails(const FunctionDiff& function) {
    for (const ReportedFinding& finding : function.new_findings.findings | std::views::take(limits_.findings))
      text_ += FindingText(finding, colour_);
    AddRest(function.new_findings.findings.size(), limits_.findings, "more new finding");
    for (const ReportedFinding& finding : function.cured_findings.findings | std::views::take(limits_.findings)) {
      const Remark& place = finding.place;
      const std::string number =
          place.line == 0 ? fmt::format("{:#x}", place.address.value_or(0)) : std::to_string(place.line);
      text_ += fmt::format(
          "  {} {}\n", In(Ink::kGreen, "cured:"),
          Printable(fmt::format("{}:{}: {} [{}]", place.path, number, place.message, RuleName(finding.rule))));
    }
    AddRest(function.cured_findings.findings.size(), limits_.findings, "more cured finding");
    AddWaits(function);
    if (function.time) text_ += ChangesText(*function.time, limits_.changes, colour_);
    text_ += "\n";
  }

  // If not all fit, the waits on counters go before other padding, and those in loops first.
  void AddWaits(const FunctionDiff& function) {
    std::vector<const PaddingChange*> shown;
    shown.reserve(function.waits.size());
    for (const PaddingChange& change : function.waits) shown.push_back(&change);
    std::ranges::stable_sort(shown, {}, [&](const PaddingChange* change) {
      const OutlineRow& row =
          change->before == kNowhere ? function.after[change->after] : function.before[change->before];
      return std::tuple(row.padding, change->has_moved, -row.depth);
    });
    shown.resize(std::min(shown.size(), limits_.waits));
    std::ranges::sort(shown);
    for (const PaddingChange* change : shown) AddWait(function, *change);
    AddRest(function.waits.size(), limits_.waits, "more change");
  }

  void AddWait(const FunctionDiff& function, const PaddingChange& change) {
    const OutlineRow* before = change.before == kNowhere ? nullptr : &function.before[change.before];
    const OutlineRow* after = change.after == kNowhere ? nullptr : &function.after[change.after];
    const auto place = [](const OutlineRow* row) { return row == nullptr ? std::nullopt : std::optional(row->place); };
    const std::string what = before == nullptr  ? In(Ink::kGreen, "added    " + after->text)
                             : after == nullptr ? In(Ink::kRed, "removed  " + before->text)
                             : change.has_moved
                                 ? "moved    " + Printable(after->text)
                                 : In(Ink::kYellow, fmt::format("changed  {} -> {}", before->text, after->text));
    const std::span<const OutlineRow> rest = after == nullptr ? std::span(function.before).subspan(change.before)
                                                              : std::span(function.after).subspan(change.after);
    const auto next = std::ranges::find(rest, Padding::kNone, &OutlineRow::padding);
    const std::string where =
        next == rest.end() ? "" : ", before " + next->text.substr(0, next->text.find_first_of(" \t"));
    text_ += fmt::format("  {:<22} {}{}\n", PlacesText(place(before), place(after)), what, In(Ink::kFaint, where));
  }

  bool colour_;
  Limits limits_;
  std::string text_;
};

}  // namespace

std::string DiffText(const DiffReport& report, bool lists_all, bool colour) {
  return DiffWriter(lists_all, colour).Write(report);
}

}  // namespace wavecnt
