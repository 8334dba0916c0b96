#include <fmt/core.h>

#include "api/render_findings.h"
#include "kernel/printable.h"

namespace wavecnt {
namespace {

constexpr size_t kLongestShownLine = 400;

std::string RemarkLine(const Remark& remark, std::string_view kind, std::string_view message) {
  return Printable(fmt::format("{}:{}:{}: {}: {}", remark.path, remark.line, remark.column, kind, message)) + "\n";
}

// A tab is shown as two spaces, and a character of several bytes takes one column.
std::string Excerpt(const ReportedFinding& finding) {
  std::string shown;
  std::string marks;
  const std::string line = Printable(finding.source_line.substr(0, kLongestShownLine));
  for (size_t at = 0; at < line.size(); ++at) {
    shown.append(line[at] == '\t' ? 2 : 1, line[at] == '\t' ? ' ' : line[at]);
    const size_t width = line[at] == '\t' ? 2 : (line[at] & 0xc0) == 0x80 ? 0 : 1;
    if (at < finding.highlight_begin + finding.highlight_length) {
      marks.append(width, at < finding.highlight_begin ? ' ' : at == finding.highlight_begin ? '^' : '~');
    }
  }
  const std::string number = fmt::format("{:>5}", finding.place.line);
  return fmt::format("{} | {}\n{:{}} | {}\n", number, shown, "", number.size(), marks);
}

}  // namespace

std::string FindingsText(const FileReport& file) {
  std::string text;
  for (const ReportedFinding& finding : file.findings) {
    std::string detail = finding.hazard.empty() ? "" : fmt::format(" ({})", finding.hazard);
    if (finding.cost)
      detail =
          fmt::format(" (costs {} cycles{})", finding.cost->cycles, finding.cost->per_iteration ? " an iteration" : "");
    text += RemarkLine(finding.place, SeverityName(finding.severity),
                       fmt::format("{}{} [{}]", finding.place.message, detail, RuleName(finding.rule)));
    text += Excerpt(finding);
    for (const Remark& use : finding.expansions) {
      text += RemarkLine(use, "note",
                         use.message == ".include" ? "included from here" : "expanded from " + use.message + " here");
    }
    if (finding.producer) text += RemarkLine(*finding.producer, "note", finding.producer->message);
    for (const Remark& help : finding.help) text += RemarkLine(help, "help", help.message);
  }
  return text;
}

}  // namespace wavecnt
