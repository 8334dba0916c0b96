#include "api/file_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/text/scan.h"
#include "verifier/fix/placement.h"

namespace wavecnt {
namespace {

constexpr size_t kMostLabelsShown = 4;

Remark RemarkAt(const Program& program, SourceLocation location, std::string message) {
  return {program.sources.Path(location), location.line, program.sources.Column(location), std::move(message)};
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
    stops.push_back(program.JumpLabelOf(path[index].first));
  }
  if (stops.empty()) return "";
  if (stops.size() > kMostLabelsShown) {
    stops.erase(stops.begin() + kMostLabelsShown / 2, stops.end() - kMostLabelsShown / 2);
    stops.insert(stops.begin() + kMostLabelsShown / 2, "...");
  }
  return fmt::format(", on the path {}through {}", goes_back ? "back " : "", fmt::join(stops, ", "));
}

void AddProducer(const Program& program, const Finding& finding, ReportedFinding& reported) {
  for (const Stretch stretch : finding.path)
    reported.route.emplace_back(program.line(stretch.first), program.line(stretch.last));
  if (finding.producer_note.empty()) return;
  const bool is_caller = finding.producer == kNowhere;
  const uint32_t at = is_caller ? program.functions[finding.function].entry() : finding.producer;
  std::string note = finding.producer_note;
  if (!finding.path.empty()) {
    const char* verb = is_caller ? "entered" : program.op(at).Has(Trait::kLoad) ? "loaded" : "issued";
    note = fmt::format("{} here{}; {}", verb, DescribePath(program, finding.path), note);
  }
  reported.producer = RemarkAt(program, program.instructions[at].location, note);
}

void AddHelp(const Program& program, const Sites& sites, const Finding& finding, ReportedFinding& reported) {
  if (finding.repair.empty()) return;
  reported.fix = fmt::format("{}", fmt::join(SpellRepair(program.target.family(), finding.repair), "\n"));
  Patch patch;
  const uint32_t at =
      finding.repair.delays.empty() ? InsertionPoint(program, finding.instruction) : finding.instruction;
  PlaceRepair(program, sites, at, finding.repair, patch);
  for (const auto& [site, text] : patch.replacements) {
    const Operation& op = program.op(site);
    const char* noun = op.Is(Special::kWait) ? "wait" : op.Is(Special::kNop) ? "nop" : "clause";
    reported.help.push_back(
        RemarkAt(program, program.instructions[site].location,
                 text.empty() ? fmt::format("remove this {}", noun) : fmt::format("change this {} to {}", noun, text)));
  }
  for (const auto& [site, lines] : patch.insertions) {
    reported.help.push_back(RemarkAt(program, program.instructions[site].location,
                                     fmt::format("insert {} before this line", fmt::join(lines, ", then "))));
  }
}

ReportedFinding Describe(const Program& program, const Sites& sites, const Finding& finding) {
  const Instruction& instruction = program.instructions[finding.instruction];
  const Sources& sources = program.sources;
  ReportedFinding reported;
  reported.rule = finding.rule;
  reported.severity = finding.severity;
  reported.hazard = finding.hazard;
  reported.cost = finding.cost;
  reported.function = Demangled(program.functions[finding.function].name);
  reported.place = RemarkAt(program, instruction.location, finding.message);
  reported.address = instruction.SectionOffset();
  const std::string_view line = sources.Line(instruction.location);
  const std::string_view highlight = Highlight(sources.Statement(instruction.location), finding, *instruction.op);
  reported.source_line = line;
  reported.highlight_begin = static_cast<uint32_t>(highlight.data() - line.data());
  reported.highlight_length = static_cast<uint32_t>(highlight.size());
  for (uint32_t at = instruction.location.expansion; at != 0; at = sources.expansions[at].site.expansion) {
    reported.expansions.push_back(RemarkAt(program, sources.expansions[at].site, sources.expansions[at].name));
  }
  AddProducer(program, finding, reported);
  AddHelp(program, sites, finding, reported);
  return reported;
}

}  // namespace

FileReport MakeFileReport(const Program& program, const std::vector<uint32_t>& functions,
                          const std::vector<Finding>& findings) {
  FileReport report = {.path = program.path(),
                       .target = std::string(program.target.gpu->name),
                       .functions = functions.size(),
                       .findings = {},
                       .notes = program.notes};
  std::vector<bool> checked(program.instructions.size());
  for (const uint32_t function : functions) {
    for (const Block& block : program.functions[function].blocks)
      std::fill(checked.begin() + block.begin, checked.begin() + block.end, true);
  }
  report.instructions = static_cast<size_t>(std::count(checked.begin(), checked.end(), true));
  if (findings.empty()) return report;
  const Sites sites(program);
  for (const Finding& finding : findings) report.findings.push_back(Describe(program, sites, finding));
  return report;
}

}  // namespace wavecnt
