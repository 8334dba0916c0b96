#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cmath>
#include <ranges>

#include "kernel/wording.h"
#include "reports/change_text.h"
#include "reports/diff/diff_report.h"
#include "reports/finding_text.h"
#include "support/colour.h"
#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

struct Limits {
  size_t functions = 5;  // In full. Others get a line each, if they have no new error.
  size_t rows = 20;
  size_t findings = 5;
  size_t waits = 20;
  size_t changes = 3;
  double least_share = 0.005;  // Of its time, for a change to be explained.
};

std::string Brief(const OutlineRow& row) {
  if (row.padding != Padding::kDelay) return row.text;
  return absl::StrReplaceAll(row.text,
                             {{"instid0(", ""}, {"instid1(", ""}, {"instskip(", ""}, {") |", ","}, {")", ""}});
}

class DiffWriter {
 public:
  DiffWriter(bool lists_all, bool colour) : lists_all_(lists_all), colour_(colour) {
    if (lists_all) limits_ = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, 0};
  }

  std::string Write(const DiffReport& report) && {
    std::vector<const FunctionDiff*> briefly;
    size_t in_full = 0;
    for (const FunctionDiff* function : MostChangedFirst(report)) {
      const bool has_details = !function->waits.empty() || !function->cured_findings.findings.empty() ||
                               HasOtherTime(*function) || !function->assumed_after.empty() ||
                               function->results.was_run || function->results.may_differ;
      const bool is_worse =
          !function->new_findings.findings.empty() || function->has_worse_proof() || function->has_other_results();
      if (!is_worse && (!has_details || in_full >= limits_.functions)) {
        briefly.push_back(function);
        continue;
      }
      ++in_full;
      AddHeading(*function);
      AddDetails(*function);
      for (const std::string& line : AssumptionLines(report, *function))
        text_ += AssumptionText(line, lists_all_, colour_);
      text_ += "\n";
    }
    for (const FunctionDiff* function : briefly | std::views::take(limits_.rows)) AddHeading(*function);
    AddRest(briefly.size(), limits_.rows, "more changed function");
    if (!briefly.empty()) text_ += "\n";
    return text_ + In(Ink::kBold, Verdict(report)) + "\n";
  }

 private:
  std::string In(Ink ink, std::string_view text) const { return Paint(colour_, ink, Printable(text)); }

  bool HasOtherTime(const FunctionDiff& function) const {
    const Change time = function.time ? function.time->time() : Change();
    return std::abs(time.after - time.before) > limits_.least_share * time.before;
  }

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
    const bool is_explained = HasOtherTime(function) && (lists_all_ || !function.has_other_results());
    if (function.time) text_ += ChangesText(*function.time, is_explained ? limits_.changes : 0, colour_);
  }

  // If not all fit, delays are left out. The waits on counters go before other padding, and those in loops first.
  void AddWaits(const FunctionDiff& function) {
    std::vector<const PaddingChange*> shown;
    shown.reserve(function.waits.size());
    for (const PaddingChange& change : function.waits) {
      if (function.waits.size() <= limits_.waits || KindOf(function, change) != "delay") shown.push_back(&change);
    }
    std::ranges::stable_sort(shown, {}, [&](const PaddingChange* change) {
      const OutlineRow& row =
          change->before == kNowhere ? function.after[change->after] : function.before[change->before];
      return std::tuple(row.padding, change->has_moved, -row.depth);
    });
    shown.resize(std::min(shown.size(), limits_.waits));
    std::ranges::sort(shown);
    for (const PaddingChange* change : shown) AddWait(function, *change);
    AddRest(function.waits.size(), shown.size(), "more change");
  }

  void AddWait(const FunctionDiff& function, const PaddingChange& change) {
    const OutlineRow* before = change.before == kNowhere ? nullptr : &function.before[change.before];
    const OutlineRow* after = change.after == kNowhere ? nullptr : &function.after[change.after];
    const auto place = [](const OutlineRow* row) { return row == nullptr ? std::nullopt : std::optional(row->place); };
    const std::string what = before == nullptr  ? In(Ink::kGreen, "added    " + Brief(*after))
                             : after == nullptr ? In(Ink::kRed, "removed  " + Brief(*before))
                             : change.has_moved
                                 ? "moved    " + Printable(Brief(*after))
                                 : In(Ink::kYellow, fmt::format("changed  {} -> {}", Brief(*before), Brief(*after)));
    const std::span<const OutlineRow> rest = after == nullptr ? std::span(function.before).subspan(change.before)
                                                              : std::span(function.after).subspan(change.after);
    const auto next = std::ranges::find(rest, Padding::kNone, &OutlineRow::padding);
    const std::string where =
        next == rest.end() ? "" : ", before " + next->text.substr(0, next->text.find_first_of(" \t"));
    text_ += fmt::format("  {:<22} {}{}\n", PlacesText(place(before), place(after)), what, In(Ink::kFaint, where));
  }

  bool lists_all_;
  bool colour_;
  Limits limits_;
  std::string text_;
};

}  // namespace

std::string DiffText(const DiffReport& report, bool lists_all, bool colour) {
  return DiffWriter(lists_all, colour).Write(report);
}

}  // namespace wavecnt::inline reports
