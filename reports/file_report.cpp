#include "reports/file_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/wording.h"
#include "models/hazards.h"
#include "reports/inline_assembly.h"
#include "support/scan.h"
#include "verifier/fix/placement.h"
#include "verifier/fix/suggestions.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kMostLabelsShown = 4;

Remark RemarkAt(const Program& program, SourceLocation location, std::string message) {
  return {program.sources->Path(location), location.line, program.sources->Column(location), std::move(message)};
}

Remark RemarkAt(const Program& program, uint32_t at, std::string message) {
  Remark remark = program.is_binary() ? Remark{program.path(), 0, 0, std::move(message)}
                                      : RemarkAt(program, program.instructions[at].location, std::move(message));
  remark.address = program.AddressOf(at);
  remark.instruction = TextOf(program, at);
  remark.is_decoded = IsDecoded(program, at);
  remark.origin = OriginOf(program, at);
  return remark;
}

// The registers of an operand that is written with numbers, as "v4" or "s[0:3]" is. `text` is cut to its length.
RegisterRange LeadingRegisters(std::string_view& text) {
  const int base = text.front() == 'v' ? kVgpr0 : text.front() == 'a' ? kAgpr0 : text.front() == 's' ? 0 : -1;
  const bool is_range = text.substr(1).starts_with('[');
  text = is_range ? text.substr(0, text.find(']') + 1) : LeadingName(text);
  if (text.starts_with("vcc")) return kVccPair;
  if (base < 0 || text.size() < 2) return {};
  std::string_view numbers = is_range ? text.substr(2, text.size() - 3) : text.substr(1, text.find('.') - 1);
  const std::optional<int64_t> first = ParseInteger(TakeUntil(numbers, ':'));
  const std::optional<int64_t> last = numbers.empty() ? first : ParseInteger(numbers);
  if (!first || !last) return {};
  return Registers(base + static_cast<int>(*first), static_cast<int>(*last - *first) + 1);
}

// The operand that the finding is about, or else the mnemonic.
std::string_view Highlight(std::string_view statement, const Finding& finding, const Operation& op) {
  std::string_view found = LeadingName(statement);
  for (size_t at = found.size(); at < statement.size() && !finding.registers.empty(); ++at) {
    if (at > 0 && IsNameCharacter(statement[at - 1])) continue;
    std::string_view operand = statement.substr(at);
    if (!LeadingRegisters(operand).Overlaps(finding.registers)) continue;
    found = operand;
    if (!op.Reads(finding.registers)) break;  // Sources come after the destination.
  }
  return found;
}

std::string DescribePath(const Program& program, const std::vector<Stretch>& path) {
  std::vector<std::string> stops;
  bool goes_back = false;
  for (size_t index = 1; index < path.size(); ++index) {
    goes_back = goes_back || path[index].first <= path[index - 1].last;
    stops.push_back(JumpName(program, path[index].first));
  }
  if (stops.empty()) return "";
  if (stops.size() > kMostLabelsShown) {
    stops.erase(stops.begin() + kMostLabelsShown / 2, stops.end() - kMostLabelsShown / 2);
    stops.insert(stops.begin() + kMostLabelsShown / 2, "...");
  }
  return fmt::format(", on the path {}through {}", goes_back ? "back " : "", fmt::join(stops, ", "));
}

void AddProducer(const Program& program, const Finding& finding, ReportedFinding& reported) {
  for (const Stretch stretch : finding.route)
    reported.route.push_back({program.line(stretch.first), program.line(stretch.last), program.AddressOf(stretch.first),
                              program.AddressOf(stretch.last)});
  if (finding.producer_note.empty()) return;
  const bool is_caller = finding.producer == kNowhere;
  const uint32_t at = is_caller ? program.functions[finding.function].entry() : finding.producer;
  std::string note = finding.producer_note;
  if (!finding.route.empty()) {
    const char* verb = is_caller ? "entered" : program.op(at).Has(Trait::kLoad) ? "loaded" : "issued";
    note = fmt::format("{} here{}; {}", verb, DescribePath(program, finding.route), note);
  }
  reported.producer = RemarkAt(program, at, note);
}

std::string_view NounOf(const Operation& op) {
  if (op.Is(Special::kWait)) return "wait";
  if (op.Is(Special::kDelay)) return "delay";
  return op.IsPadding() ? "nop" : op.Is(Special::kClause) ? "clause" : "instruction";
}

std::vector<Remark> Help(const Program& program, const Suggestion& suggestion) {
  std::vector<Remark> help;
  const char* place = program.is_binary() ? "instruction" : "line";
  for (const auto& [site, change] : suggestion.patch.changes) {
    const auto add = [&, at = site](std::string message) { help.push_back(RemarkAt(program, at, std::move(message))); };
    const std::string_view noun = NounOf(program.op(site));
    if (!change.before.empty())
      add(fmt::format("insert {} before this {}", fmt::join(change.before, ", then "), place));
    if (change.instead)
      add(change.Deletes() ? fmt::format("remove this {}", noun)
                           : fmt::format("change this {} to {}", noun, *change.instead));
    if (!change.after.empty()) add(fmt::format("insert {} after this {}", fmt::join(change.after, ", then "), place));
  }
  // A blocker with no location is at the edit itself, where the reader can see it.
  if (const std::optional<Blocker>& blocker = suggestion.blocker; blocker && blocker->location) {
    help.push_back(RemarkAt(program, *blocker->location, "take care: " + blocker->reason));
  }
  return help;
}

// Whether the fault depends on how soon the use follows its producer. One on XCNT does not: a replay follows a page
// fault, however long ago the access was issued.
bool IsRaceInTime(const Finding& finding) {
  const AddWait* cure = finding.edits.empty() ? nullptr : finding.edits.front().As<AddWait>();
  return !finding.route.empty() && finding.producer != kNowhere && cure != nullptr &&
         cure->waits.counters() != Counters{Counter::kX};
}

class Describer {
 public:
  explicit Describer(const Program& program) : program_(program), suggester_(program) {
    const std::string& text = program.sources->files.front().text;
    for (size_t at = LineEnd(text, 0); at < text.size(); at = LineEnd(text, at + 1)) {
      if (text[at] == '\n' || text[at + 1] != '\n') line_starts_.push_back(at + 1);
    }
  }

  ReportedFinding Describe(const Finding& finding) {
    const Instruction& instruction = program_.instructions[finding.instruction];
    const Function& function = program_.functions[finding.function];
    const Sources& sources = *program_.sources;
    ReportedFinding reported;
    reported.rule = finding.rule;
    reported.severity = finding.severity;
    reported.evidence = finding.evidence;
    reported.hazard = finding.hazard;
    reported.cost = finding.cost;
    reported.is_masked = finding.is_masked;
    reported.function = Demangled(function.name);
    reported.place = RemarkAt(program_, finding.instruction, finding.message);
    const uint64_t offset = instruction.address - program_.instructions[function.entry()].address;
    if (offset < kMaxSectionBytes) reported.offset = static_cast<uint32_t>(offset);
    const std::string_view line =
        program_.is_binary() ? reported.place.instruction : sources.Line(instruction.location);
    const std::string_view statement = program_.is_binary() ? line : sources.Statement(instruction.location);
    const std::string_view highlight = Highlight(statement, finding, *instruction.op);
    reported.source_line = line;
    reported.highlight_begin = static_cast<uint32_t>(highlight.data() - line.data());
    reported.highlight_length = static_cast<uint32_t>(highlight.size());
    for (const uint32_t step : {-1U, 1U}) {
      uint32_t neighbour = finding.instruction + step;
      while (neighbour < program_.instructions.size() && program_.instructions[neighbour].is_fill) neighbour += step;
      if (neighbour < program_.instructions.size()) reported.neighbours += TextOf(program_, neighbour) + "\n";
    }
    for (uint32_t at = instruction.location.expansion; at != 0; at = sources.expansions[at].site.expansion) {
      reported.expansions.push_back(RemarkAt(program_, sources.expansions[at].site, sources.expansions[at].name));
    }
    AddProducer(program_, finding, reported);
    if (IsRaceInTime(finding)) reported.cycles_apart = CyclesAlong(finding.route);
    reported.margin_cycles = finding.margin_cycles;
    reported.shown_by = finding.shown_by;
    if (finding.shown_by) reported.input = program_.path();
    if (!finding.barriers.empty()) {
      AddBarriers(finding, reported);
    } else if (!finding.fences.empty()) {
      AddCure({.rule = finding.rule, .instruction = finding.instruction, .edits = finding.fences}, reported);
    } else if (!finding.edits.empty()) {
      AddCure(finding, reported);
    }
    return reported;
  }

 private:
  void AddCure(const Finding& finding, ReportedFinding& reported) {
    if (!finding.Loosens())
      reported.fix = fmt::format("{}", fmt::join(SpellAdditions(program_.target.family(), finding.edits), "\n"));
    const Suggestion& suggestion = suggester_.Suggest(program_.is_binary() ? AtAuthorsWait(finding) : finding);
    reported.help = Help(program_, suggestion);
    if (std::optional<OvertakenWait> overtaken = FindOvertakenWait(program_, finding))
      reported.help.insert(reported.help.begin(), RemarkAt(program_, overtaken->wait, std::move(overtaken->advice)));
    if (!suggestion.is_safe) return;
    for (Splice& splice : SplicesOf(suggestion.patch))
      reported.edits.push_back({PositionOf(splice.begin), PositionOf(splice.end), std::move(splice.text)});
  }

  // For a finding that new barriers cure. A cure by waits alone costs more there, so it is only an alternative.
  void AddBarriers(const Finding& finding, ReportedFinding& reported) {
    AddCure({.rule = finding.rule, .instruction = finding.instruction, .edits = finding.barriers}, reported);
    if (finding.edits.empty()) return;
    for (Remark& remark : Help(program_, suggester_.Suggest(finding))) {
      remark.message = "or, with no new barrier but a longer wait in each iteration, " + remark.message;
      reported.help.push_back(std::move(remark));
    }
  }

  // Moves a binary's cure onto a wait that the author wrote in an asm statement, found by debug information. Text marks
  // such waits, so placement does this for it.
  Finding AtAuthorsWait(Finding finding) const {
    if (!finding.Loosens())
      MoveToAuthorsWait(program_, [&](uint32_t at) { return IsAuthorsWait(program_, at); }, finding.edits.front());
    return finding;
  }

  uint32_t CyclesAlong(const std::vector<Stretch>& route) {
    if (cycles_before_.empty()) {
      cycles_before_ = {0};
      for (const Instruction& instruction : program_.instructions)
        cycles_before_.push_back(cycles_before_.back() +
                                 static_cast<uint32_t>(LeastIssueCycles(*instruction.op, program_.target)));
    }
    uint32_t cycles = 0;
    for (const Stretch stretch : route) cycles += cycles_before_[stretch.last + 1] - cycles_before_[stretch.first];
    return cycles - (cycles_before_[route.back().last + 1] - cycles_before_[route.back().last]);
  }

  TextPosition PositionOf(size_t offset) const {
    const auto next = std::ranges::upper_bound(line_starts_, offset);
    const std::string_view before = std::string_view(program_.sources->files.front().text).substr(0, offset);
    return {static_cast<uint32_t>(next - line_starts_.begin()), CountCharacters(before.substr(*std::prev(next))) + 1};
  }

  const Program& program_;
  Suggester suggester_;
  std::vector<size_t> line_starts_ = {0};
  std::vector<uint32_t> cycles_before_;
};

}  // namespace

uint32_t CountCharacters(std::string_view text) {
  return static_cast<uint32_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

size_t CountDisputed(const FileReport& file) {
  size_t total = 0;
  for (const auto& [hazard, count] : file.disputed) total += count;
  return total;
}

size_t CountInstructions(const Program& program, const std::vector<uint32_t>& functions) {
  std::vector<uint8_t> reached(program.instructions.size());
  for (const uint32_t function : functions) {
    for (const Block& block : program.functions[function].blocks)
      std::fill(reached.begin() + block.begin, reached.begin() + block.end, 1);
  }
  return static_cast<size_t>(std::count(reached.begin(), reached.end(), 1));
}

ReportedFinding UncheckedFile(const std::string& path, std::string reason) {
  ReportedFinding finding;
  finding.place = {.path = path, .message = std::move(reason)};
  return finding;
}

FileReport MakeFileReport(const Program& program, const std::vector<uint32_t>& functions,
                          const std::vector<Finding>& findings) {
  FileReport report;
  report.path = program.path();
  report.target = program.target.gpu->name;
  report.is_binary = program.is_binary();
  report.functions = functions.size();
  report.instructions = CountInstructions(program, functions);
  report.notes = program.sources->notes;
  for (const uint32_t function : functions) report.unreached += program.functions[function].unreached;

  if (findings.empty()) return report;
  Describer describer(program);
  for (const Finding& finding : findings) {
    if (!finding.is_only_counted) {
      report.findings.push_back(describer.Describe(finding));
    } else if (!finding.is_masked) {
      ++report.disputed[std::string(finding.hazard.empty() ? RuleName(finding.rule) : finding.hazard)];
    }
  }
  return report;
}

}  // namespace wavecnt::inline reports
