#include <fmt/core.h>

#include <set>

#include "reports/render_findings.h"
#include "support/colour.h"
#include "support/printable.h"

namespace wavecnt {
namespace {

constexpr size_t kLongestShownLine = 400;
constexpr size_t kMostHelpLines = 4;

std::string Where(const Remark& remark) {
  if (remark.line == 0 && !remark.address) return remark.path;
  if (remark.line == 0) return fmt::format("{}:{:#x}", remark.path, remark.address.value_or(0));
  return fmt::format("{}:{}:{}", remark.path, remark.line, remark.column);
}

std::string Where(const Origin& origin) {
  return fmt::format("{}:{}{}", origin.path, origin.line, origin.column == 0 ? "" : fmt::format(":{}", origin.column));
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// A tab is shown as two spaces, and a character of several bytes takes one column.
std::string Excerpt(const ReportedFinding& finding, bool colour) {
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
  const std::string offset = finding.offset ? fmt::format("+{:#x}", *finding.offset) : "";
  const std::string number =
      fmt::format("{:>5}", finding.place.line == 0 ? offset : std::to_string(finding.place.line));
  return fmt::format("{} {}\n{} {}\n", Paint(colour, Ink::kFaint, number + " |"), shown,
                     Paint(colour, Ink::kFaint, std::string(number.size(), ' ') + " |"),
                     Paint(colour, Ink::kGreen, marks));
}

std::string FindingText(const ReportedFinding& finding, bool colour) {
  const auto remark = [&](const std::string& where, Ink ink, std::string_view kind, const std::string& message) {
    return fmt::format("{} {} {}\n", Paint(colour, Ink::kBold, Printable(where) + ":"),
                       Paint(colour, ink, fmt::format("{}:", kind)), Printable(message));
  };
  const auto note = [&](const std::string& where, const std::string& message) {
    return remark(where, Ink::kCyan, "note", message);
  };
  constexpr std::array kInks = {Ink::kCyan, Ink::kYellow, Ink::kMagenta, Ink::kRed};  // By severity.
  std::string text = remark(Where(finding.place), kInks[Index(finding.severity)], SeverityName(finding.severity),
                            fmt::format("{} [{}]", FullMessage(finding), RuleName(finding.rule)));
  if (finding.place.address) text += Excerpt(finding, colour);
  if (finding.place.is_decoded && finding.place.line != 0)
    text += note(Where(finding.place), "this is " + finding.place.instruction);
  for (const Remark& use : finding.expansions) text += note(Where(use), ExpansionMessage(use));
  if (finding.place.origin) text += note(Where(*finding.place.origin), "compiled from this line");
  if (const std::optional<Remark>& producer = finding.producer) {
    text +=
        note(Where(*producer), producer->message + (producer->is_decoded ? " (" + producer->instruction + ")" : ""));
  }
  for (size_t index = 0; index < std::min(finding.help.size(), kMostHelpLines); ++index) {
    const size_t more = index + 1 == kMostHelpLines ? finding.help.size() - kMostHelpLines : 0;
    const Remark& help = finding.help[index];
    text += remark(Where(help), Ink::kGreen, "help",
                   help.message + (more == 0 ? "" : ", and " + Counted(more, "more change")));
  }
  return text;
}

}  // namespace

std::string FullMessage(const ReportedFinding& finding) {
  if (const std::optional<Cost>& cost = finding.cost) {
    return fmt::format("{} (costs {} cycles{})", finding.place.message, cost->cycles,
                       cost->per_iteration ? " an iteration" : "");
  }
  return finding.place.message + (finding.hazard.empty() ? "" : fmt::format(" ({})", finding.hazard));
}

std::string ExpansionMessage(const Remark& use) {
  return use.message == ".include" ? "included from here" : "expanded from " + use.message + " here";
}

std::string FindingsText(const FileReport& file, bool colour) {
  std::string text;
  const std::string* function = nullptr;
  for (const ReportedFinding& finding : file.findings) {
    if (file.is_binary && finding.place.address && (function == nullptr || *function != finding.function)) {
      text += fmt::format("{} in {} ({}):\n", Paint(colour, Ink::kBold, Printable(file.path) + ":"),
                          Printable(finding.function), Printable(file.object.empty() ? file.target : file.object));
    }
    function = &finding.function;
    text += FindingText(finding, colour);
  }
  return text;
}

std::string FindingsSummary(const std::vector<FileReport>& files) {
  std::set<std::string_view> paths;
  size_t objects = 0;
  size_t functions = 0;
  size_t instructions = 0;
  size_t unreached = 0;
  size_t baselined = 0;
  std::array<size_t, Index(Severity::kError) + 1> counts = {};
  for (const FileReport& file : files) {
    paths.insert(file.path);
    objects += file.object.empty() ? 0 : 1;
    functions += file.functions;
    instructions += file.instructions;
    unreached += file.unreached;
    baselined += file.baselined;
    for (const ReportedFinding& finding : file.findings) ++counts[Index(finding.severity)];
  }
  std::string text = fmt::format("{} and {} in {} ({}{}, {})", Counted(counts[Index(Severity::kError)], "error"),
                                 Counted(counts[Index(Severity::kWarning)], "warning"), Counted(paths.size(), "file"),
                                 objects == 0 ? "" : Counted(objects, "code object") + ", ",
                                 Counted(functions, "function"), Counted(instructions, "instruction"));
  if (const size_t perf = counts[Index(Severity::kPerf)]; perf > 0) text += "; " + Counted(perf, "perf finding");
  if (const size_t notes = counts[Index(Severity::kNote)]; notes > 0) text += "; " + Counted(notes, "unchecked place");
  if (unreached > 0) text += "; " + Counted(unreached, "instruction") + " not checked, since no path leads there";
  if (baselined > 0) text += "; " + Counted(baselined, "finding") + " in the baseline";
  return text + "\n";
}

std::string RenderFindings(std::string_view format, const std::vector<FileReport>& files,
                           const std::vector<std::string>& errors, bool colour) {
  if (format == "json") return WithControlsEscaped(FindingsJson(files, errors));
  if (format == "sarif") return WithControlsEscaped(FindingsSarif(files, errors));
  std::string text;
  for (const FileReport& file : files) text += FindingsText(file, colour);
  return files.empty() ? text : text + FindingsSummary(files);
}

}  // namespace wavecnt
