// Both versions side by side, around each change. It has no script.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>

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

const char* ClassOfTone(Tone tone) {
  constexpr std::array kClasses = {"fault", "doubt", "", "", ""};
  return kClasses[Index(tone)];
}

std::vector<std::string> WordsOfRow(const OutlineRow& row) {
  return absl::StrSplit(row.full_text(), absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

// With a mark on each word that its twin does not have in that place.
std::string MarkedText(const OutlineRow& row, const OutlineRow& twin) {
  const std::vector<std::string> others = WordsOfRow(twin);
  std::vector<std::string> words;
  for (const std::string& word : WordsOfRow(row)) {
    const bool is_shared = words.size() < others.size() && others[words.size()] == word;
    const std::string_view operand = std::string_view(word).substr(0, word.size() - (word.ends_with(',') ? 1 : 0));
    words.push_back(is_shared ? Shown(word)
                              : fmt::format("<mark>{}</mark>{}", Shown(operand), word.substr(operand.size())));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

// `twin` is null unless the row has changed into it, or from it.
std::string Cells(const OutlineRow* row, const OutlineRow* twin, ComparedRow::Kind kind, std::string_view note = "") {
  if (row == nullptr) return "<td></td><td></td>";
  const std::string label = row->label.empty() || row->label == row->place.Name()
                                ? ""
                                : fmt::format("<b>{}:</b><br>", Shown(Demangled(row->label)));
  return fmt::format(R"(<td class="number">{}</td><td class="{}">{}{}{}</td>)", row->place.Number(), KindName(kind),
                     label, twin == nullptr ? Shown(row->full_text()) : MarkedText(*row, *twin),
                     note.empty() ? "" : fmt::format(" <i>({})</i>", note));
}

// By whether only the new version has the line, and by its place.
using StallsByLine = std::map<std::pair<bool, Place>, const Change*>;

std::string TableRow(const FunctionDiff& function, const ComparedRow& row, const StallsByLine& stalls) {
  const OutlineRow* before = row.before == kNowhere ? nullptr : &function.before[row.before];
  const OutlineRow* after = row.after == kNowhere ? nullptr : &function.after[row.after];
  const bool is_rewritten = row.differs() && before != nullptr && after != nullptr;
  const auto stall =
      stalls.find({before == nullptr, before == nullptr ? function.after[row.after].place : before->place});
  return fmt::format(
      "<tr>{}{}<td class=\"stalls\">{}</td></tr>\n", Cells(before, is_rewritten ? after : nullptr, row.kind),
      Cells(after, is_rewritten ? before : nullptr, row.kind, is_rewritten ? HiddenDifference(*before, *after) : ""),
      stall == stalls.end() ? "" : fmt::format("{:.0f} &rarr; {:.0f}", stall->second->before, stall->second->after));
}

std::string Listing(const DiffReport& report, const FunctionDiff& function, size_t functions) {
  const ShownChanges changes = ChooseChanges(function.rows, functions);
  if (changes.indices.empty()) return "";
  StallsByLine stalls;
  for (size_t index = 0; function.time && index < function.time->lines.size(); ++index) {
    const Change& line = function.time->lines[index];
    stalls[{line.is_new(), line.is_new() ? *line.after_place : *line.before_place}] = &line;
  }
  std::string html = fmt::format(
      R"(<table><tr><th class="number"></th><th>{}</th><th class="number"></th><th>{}</th><th class="stalls">{}</th></tr>)",
      Shown(report.before_path), Shown(report.after_path), function.time ? "stall cycles" : "");
  constexpr std::string_view kGap = R"(<tr class="skipped"><td colspan="5">&middot;&middot;&middot;</td></tr>)";
  size_t next = 0;
  for (const size_t change : changes.indices) {
    if (change > next + kContext) {
      html += kGap;
      next = change - kContext;
    }
    for (; next < std::min(function.rows.size(), change + kContext + 1); ++next)
      html += TableRow(function, function.rows[next], stalls);
  }
  if (next < function.rows.size()) html += kGap;
  return html + "</table>\n" + (changes.left_out.empty() ? "" : fmt::format("<p>{}</p>\n", changes.left_out));
}

std::string ResultsParagraph(const ComparedResults& results) {
  if (!results.was_run && !results.casts_doubt()) return "";
  constexpr std::array kClasses = {"doubt", "", "fault"};
  constexpr std::array kTitles = {"The results could not be compared:", "The results are the same",
                                  "The results differ:"};
  const std::string made_up = Shown(fmt::format("{}", fmt::join(results.made_up, "; ")));
  return fmt::format(
      "<p class=\"results\"><b class=\"{}\">{}</b> {}.{}</p>\n", kClasses[Index(results.kind)],
      kTitles[Index(results.kind)], Shown(results.reason),
      made_up.empty() ? "" : fmt::format("<br><span class=\"assumed\">Made up for the run: {}.</span>", made_up));
}

std::string TimeFigures(const FunctionDiff& function, Comparison time) {
  std::erase_if(time.caveats, [&](const Caveat& caveat) { return caveat.text == ResultsLine(function.results); });
  return fmt::format("<h2>Time in the simulator</h2><pre>{}</pre>\n", Escaped(ChangesText(time, kMostChanges, false)));
}

std::string Section(const DiffReport& report, const FunctionDiff& function, size_t functions, bool is_open) {
  std::string html = fmt::format("<details{}><summary><b>{}</b> ({}): <span class=\"{}\">{}</span></summary>\n",
                                 is_open ? " open" : "", Shown(Demangled(function.name)), function.target,
                                 ClassOfTone(ToneOf(function)), Shown(Summary(function)));
  // Equal results on one schedule must not be read before a new race.
  if (function.has_other_results()) html += ResultsParagraph(function.results);
  for (const auto& [title, file] :
       {std::pair("New findings", &function.new_findings), std::pair("Cured findings", &function.cured_findings)}) {
    if (!file->findings.empty()) html += fmt::format("<h2>{}</h2>", title);
    for (const ReportedFinding& finding : file->findings)
      html += fmt::format("<pre>{}</pre>\n", Escaped(FindingText(finding, false)));
  }
  html += Listing(report, function, functions);
  if (!function.has_other_results()) html += ResultsParagraph(function.results);
  if (function.time) html += TimeFigures(function, *function.time);
  for (const std::string& line : GuessLines(report, function))
    html += fmt::format("<p class=\"assumed\">{}</p>\n", Shown(line));
  return html + "</details>\n";
}

}  // namespace

std::string DiffPage(const DiffReport& report) {
  const std::vector<const FunctionDiff*> functions = ListedOnPage(report);
  const Tone tone = report.failures.empty() ? ToneOf(report) : Tone::kFault;
  std::string body = fmt::format("<h1 class=\"{}\">{}</h1>\n", ClassOfTone(tone), Shown(Verdict(report)));
  for (const std::vector<std::string>* lines : {&report.failures, &report.unread}) {
    for (const std::string& line : *lines) body += fmt::format("<p>{}</p>\n", Shown(line));
  }
  for (size_t index = 0; index < functions.size(); ++index)
    body += Section(report, *functions[index], functions.size(), index < kMostOpen);
  return PlainPage(body);
}

}  // namespace wavecnt::inline reports
