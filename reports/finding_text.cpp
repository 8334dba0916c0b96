#include "reports/finding_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "support/colour.h"
#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kLongestShownLine = 400;
constexpr size_t kMostHelpLines = 4;
constexpr size_t kMostOtherPlaces = 12;

std::string Where(const Remark& remark) {
  if (remark.line == 0 && !remark.address) return remark.path;
  if (remark.line == 0) return fmt::format("{}:{:#x}", remark.path, remark.address.value_or(0));
  return fmt::format("{}:{}:{}", remark.path, remark.line, remark.column);
}

std::string Where(const SourceLine& origin) {
  return fmt::format("{}:{}{}", origin.path, origin.line, origin.column == 0 ? "" : fmt::format(":{}", origin.column));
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

std::string Line(const std::string& where, Ink ink, std::string_view kind, const std::string& message, bool colour) {
  return fmt::format("{} {} {}\n", Paint(colour, Ink::kBold, Printable(where) + ":"),
                     Paint(colour, ink, fmt::format("{}:", kind)), Printable(message));
}

// A kernel's or an argument's name may hold anything.
std::string ShellWords(const std::vector<std::string>& words) {
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
           std::string_view("_-=:,./+").find(letter) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    line += std::ranges::all_of(word, is_plain) ? word : "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
  }
  return line;
}

// In a macro, it is the use that tells one finding from another.
std::string PlaceInList(const ReportedFinding& finding, const std::string& path) {
  const Remark& place = finding.expansions.empty() ? finding.place : finding.expansions.back();
  if (place.line == 0) return fmt::format("{:#x}", place.address.value_or(0));
  return place.path == path ? std::to_string(place.line) : fmt::format("{}:{}", place.path, place.line);
}

}  // namespace

std::string FullMessage(const ReportedFinding& finding) {
  if (const std::optional<Cost>& cost = finding.cost) {
    return fmt::format("{} (costs {} cycles{})", finding.place.message, cost->cycles,
                       cost->per_iteration ? " an iteration" : "");
  }
  if (finding.evidence == Evidence::kEstablished)
    return finding.place.message + (finding.hazard.empty() ? "" : fmt::format(" ({})", finding.hazard));
  return fmt::format("{} ({}{}{})", finding.place.message, finding.hazard, finding.hazard.empty() ? "" : ", ",
                     EvidenceName(finding.evidence));
}

std::string MarginMessage(Rule rule, int64_t margin) {
  const char* meaning = margin < 0 ? "the earlier operation is usually still in flight here"
                                   : "the earlier operation must be that much later than usual";
  if (rule == Rule::kLdsRace)
    meaning = margin < 0 ? "the accesses overlap even if no wave lags" : "the earlier access must lag by that much";
  return fmt::format("margin {} cycle{}: {}", margin, margin == 1 || margin == -1 ? "" : "s", meaning);
}

std::string RepeatCommand(const ShowingRun& run, const std::string& input) {
  std::vector<std::string> words = run.options;
  words.push_back(input);
  return "wavecnt run " + ShellWords(words);
}

std::string ExpansionMessage(const Remark& use) {
  return use.message == ".include" ? "included from here" : "expanded from " + use.message + " here";
}

std::vector<std::pair<SourceLine, std::string_view>> SourceNotes(const Remark& remark) {
  if (!remark.origin) return {};
  std::vector<std::pair<SourceLine, std::string_view>> notes = {{*remark.origin, "compiled from this line"}};
  for (const SourceLine& call : remark.origin->inlined_at) notes.emplace_back(call, "inlined here");
  return notes;
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string FindingText(const ReportedFinding& finding, bool colour) {
  const auto remark = [&](const std::string& where, Ink ink, std::string_view kind, const std::string& message) {
    return Line(where, ink, kind, message, colour);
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
  const auto add_source = [&](const Remark& of) {
    for (const auto& [line, message] : SourceNotes(of)) text += note(Where(line), std::string(message));
  };
  add_source(finding.place);
  if (const std::optional<Remark>& producer = finding.producer) {
    text +=
        note(Where(*producer), producer->message + (producer->is_decoded ? " (" + producer->instruction + ")" : ""));
    add_source(*producer);
  }
  if (finding.shown_by && !finding.shown_by->made_up.empty()) {
    text += note(finding.input, "a run shows it, with these made up: " + finding.shown_by->made_up);
    text += note(finding.input, "to repeat it: " + RepeatCommand(*finding.shown_by, finding.input));
  }
  if (finding.margin_cycles) text += note(Where(finding.place), MarginMessage(finding.rule, *finding.margin_cycles));
  for (size_t index = 0; index < std::min(finding.help.size(), kMostHelpLines); ++index) {
    const size_t more = index + 1 == kMostHelpLines ? finding.help.size() - kMostHelpLines : 0;
    const Remark& help = finding.help[index];
    text += remark(Where(help), Ink::kGreen, "help",
                   help.message + (more == 0 ? "" : ", and " + Counted(more, "more change")));
    if (help.address != finding.place.address && finding.severity > Severity::kPerf) add_source(help);
  }
  return text;
}

std::string OthersText(const FileReport& file, std::span<const ReportedFinding* const> group, bool colour) {
  const std::span<const ReportedFinding* const> others = group.subspan(1);
  if (others.empty()) return "";
  std::vector<std::string> places;
  bool has_more = false;
  for (const ReportedFinding* other : others) {
    std::string place = PlaceInList(*other, file.path);
    if (std::ranges::count(places, place) > 0) continue;
    has_more = places.size() == kMostOtherPlaces;
    if (has_more) break;
    places.push_back(std::move(place));
  }
  const char* noun = file.is_binary ? "" : places.size() == 1 ? "line " : "lines ";
  const char* least = group.front()->margin_cycles ? "; none has a smaller margin" : "";
  return Line(file.path, Ink::kCyan, "note",
              fmt::format("{} more like this, at {}{}{}{}", others.size(), noun, fmt::join(places, ", "),
                          has_more ? ", ..." : "", least),
              colour);
}

std::string HeadingOf(const FileReport& file, const ReportedFinding& finding, bool colour) {
  if (!file.is_binary || !finding.place.address) return "";
  return fmt::format("{} in {} ({}):\n", Paint(colour, Ink::kBold, Printable(file.path) + ":"),
                     Printable(finding.function), Printable(file.object.empty() ? file.target : file.object));
}

}  // namespace wavecnt::inline reports
