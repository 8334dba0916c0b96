// Both versions side by side, around each wait that changed. It has no script.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <set>

#include "kernel/wording.h"
#include "reports/change_text.h"
#include "reports/diff/diff_report.h"
#include "reports/finding_text.h"
#include "reports/page/page.h"
#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kContext = 4;
constexpr size_t kMostOpen = 5;
constexpr size_t kMostChanges = 8;

std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}
std::string Shown(std::string_view text) { return Escaped(Printable(text)); }

std::string Cells(const Outline& outline, uint32_t index, std::string_view style) {
  if (index == kNowhere) return "<td></td><td></td>";
  const OutlineRow& row = outline[index];
  const std::string label = row.label.empty() || row.label == row.place.Name()
                                ? ""
                                : fmt::format("<b>{}:</b><br>", Shown(Demangled(row.label)));
  return fmt::format(R"(<td class="number">{}</td><td class="{}">{}{}</td>)", row.place.Number(), style, label,
                     Shown(row.text));
}

std::string Listing(const DiffReport& report, const FunctionDiff& function) {
  std::set<uint32_t> changed_before;
  std::set<uint32_t> changed_after;
  for (const PaddingChange& change : function.waits) {
    if (change.before != kNowhere) changed_before.insert(change.before);
    if (change.after != kNowhere) changed_after.insert(change.after);
  }
  const auto has_changed = [&](RowPair pair) {
    return changed_before.contains(pair.before) || changed_after.contains(pair.after);
  };
  std::map<std::pair<bool, Place>, const Change*> stalls;
  for (size_t index = 0; function.time && index < function.time->lines.size(); ++index) {
    const Change& line = function.time->lines[index];
    stalls[{line.is_new(), line.is_new() ? *line.after_place : *line.before_place}] = &line;
  }
  std::string html = fmt::format(
      R"(<table><tr><th class="number"></th><th>{}</th><th class="number"></th><th>{}</th><th class="stalls">stall cycles</th></tr>)",
      Shown(report.before_path), Shown(report.after_path));
  const std::span<const RowPair> pairs = function.pairs;
  bool is_skipping = false;
  for (size_t index = 0; index < pairs.size(); ++index) {
    const size_t first = index - std::min(index, kContext);
    if (std::ranges::none_of(pairs.subspan(first, std::min(pairs.size(), index + kContext + 1) - first), has_changed)) {
      if (!std::exchange(is_skipping, true))
        html += R"(<tr class="skipped"><td colspan="5">&middot;&middot;&middot;</td></tr>)";
      continue;
    }
    is_skipping = false;
    const auto [before, after] = pairs[index];
    const bool is_alone = before == kNowhere || after == kNowhere;
    const char* style = !has_changed(pairs[index]) ? (is_alone ? "alone" : "")
                        : !is_alone                ? "changed"
                        : before == kNowhere       ? "added"
                                                   : "removed";
    const auto stall = stalls.find(
        {before == kNowhere, before == kNowhere ? function.after[after].place : function.before[before].place});
    html += fmt::format(
        "<tr>{}{}<td class=\"stalls\">{}</td></tr>\n", Cells(function.before, before, style),
        Cells(function.after, after, style),
        stall == stalls.end() ? "" : fmt::format("{:.0f} &rarr; {:.0f}", stall->second->before, stall->second->after));
  }
  return html + "</table>\n";
}

std::string Section(const DiffReport& report, const FunctionDiff& function, bool is_open) {
  std::string html = fmt::format("<details{}><summary><b>{}</b> ({}): {}</summary>\n", is_open ? " open" : "",
                                 Shown(Demangled(function.name)), function.target, Shown(Summary(function)));
  for (const auto& [title, file] :
       {std::pair("New findings", &function.new_findings), std::pair("Cured findings", &function.cured_findings)}) {
    if (!file->findings.empty()) html += fmt::format("<h3>{}</h3>", title);
    for (const ReportedFinding& finding : file->findings)
      html += fmt::format("<pre>{}</pre>\n", Escaped(FindingText(finding, false)));
  }
  if (function.time) html += fmt::format("<pre>{}</pre>\n", Escaped(ChangesText(*function.time, kMostChanges, false)));
  for (const std::string& line : AssumptionLines(report, function))
    html += fmt::format("<p class=\"assumed\">{}</p>\n", Shown(line));
  return html + (function.waits.empty() ? "" : Listing(report, function)) + "</details>\n";
}

}  // namespace

std::string DiffPage(const DiffReport& report) {
  const std::vector<const FunctionDiff*> functions = MostChangedFirst(report);
  const Tone tone = report.failures.empty() ? ToneOf(report) : Tone::kFault;
  const char* style = tone == Tone::kFault ? "fault" : tone == Tone::kDoubt ? "doubt" : "";
  std::string body = fmt::format("<h1 class=\"{}\">{}</h1>\n", style, Shown(Verdict(report)));
  for (const std::vector<std::string>* lines : {&report.failures, &report.unread}) {
    for (const std::string& line : *lines) body += fmt::format("<p>{}</p>\n", Shown(line));
  }
  for (size_t index = 0; index < functions.size(); ++index)
    body += Section(report, *functions[index], index < kMostOpen);
  return PlainPage(body);
}

}  // namespace wavecnt::inline reports
