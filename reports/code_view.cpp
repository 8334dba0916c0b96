#include "reports/code_view.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>

#include "analysis/call_trees.h"
#include "kernel/wording.h"
#include "reports/groups.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kMostDecodedInRow = 32;

void AddFile(const std::string& included_path, std::string_view text, CodeView& view) {
  if (!included_path.empty()) view.rows.push_back({std::nullopt, included_path});
  for (uint32_t line = 1; !text.empty(); ++line) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    view.rows.push_back({Place{.path = included_path, .line = line}, std::string(text.substr(0, end))});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
}

std::optional<Place> TargetOf(const Program& program, uint32_t at) {
  const uint32_t target = program.instructions[at].target;
  return target == kNowhere ? std::nullopt : std::optional(PlaceOf(program, target));
}

// The disassembler gives a branch's distance in words, which tells a reader nothing.
std::string Decoded(const Program& program, uint32_t at) {
  std::string text = TextOf(program, at);
  const uint32_t target = program.instructions[at].target;
  const Flow flow = program.op(at).flow;
  if (target == kNowhere || flow == Flow::kIndirectJump || flow == Flow::kIndirectCall) return text;
  return text.substr(0, text.rfind(' ') + 1) + Demangled(JumpName(program, target));
}

// What the instructions of one line add to its text. A macro's line is shown as in its first use.
struct LineInfo {
  uint32_t expansion = 0;
  std::optional<Origin> origin = {};
  std::optional<Place> target = {};
  std::vector<std::string> decoded = {};
};

void AddFacts(const LineInfo& facts, CodeRow& row) {
  row.origin = facts.origin;
  row.target = facts.target;
  row.has_instruction = true;
  if (facts.decoded.empty()) return;
  const std::string decoded = absl::StrJoin(facts.decoded, " | ");
  row.text = facts.expansion == 0 ? absl::StrCat("  ", decoded, "  ; ", absl::StripAsciiWhitespace(row.text))
                                  : absl::StrCat(row.text, "  ; first as ", decoded);
}

// The main file, and each included one that holds an instruction.
void AddSources(const Program& program, CodeView& view) {
  std::map<std::string, std::string_view> files = {{"", program.sources->files.front().text}};
  std::map<Place, LineInfo> lines;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const Instruction& instruction = program.instructions[at];
    const Place place = PlaceOf(program, at);
    files.try_emplace(place.path, program.sources->files[instruction.location.file].text);
    LineInfo& facts = lines.try_emplace(place, LineInfo{instruction.location.expansion}).first->second;
    if (!facts.origin) facts.origin = OriginOf(program, at);
    if (facts.expansion != instruction.location.expansion) continue;
    if (!facts.target) facts.target = TargetOf(program, at);
    if (IsDecoded(program, at) && !instruction.is_fill && facts.decoded.size() < kMostDecodedInRow)
      facts.decoded.push_back(Decoded(program, at));
    if (!facts.decoded.empty()) continue;
    if (std::string text = SubstitutedTextOf(program, at); !text.empty()) facts.decoded.push_back(std::move(text));
  }
  for (const auto& [path, text] : files) AddFile(path, text, view);
  for (CodeRow& row : view.rows) {
    if (const auto found = row.place ? lines.find(*row.place) : lines.end(); found != lines.end())
      AddFacts(found->second, row);
  }
}

// Of `functions`, and of whatever else the kernels called.
void AddDisassembly(const Program& program, const std::vector<uint32_t>& functions,
                    std::span<const KernelReport> kernels, CodeView& view) {
  std::vector<bool> is_shown(program.instructions.size());
  for (const uint32_t function : functions) {
    for (const Block& block : program.functions[function].blocks)
      std::fill(is_shown.begin() + block.begin, is_shown.begin() + block.end, true);
  }
  for (const KernelReport& kernel : kernels) {
    for (const LineReport& line : kernel.lines) is_shown[line.instruction] = true;
  }
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    if (!is_shown[at]) continue;
    if (const Label* label = program.LabelOf(at)) view.rows.push_back({std::nullopt, Demangled(label->name) + ":"});
    view.rows.push_back(
        {PlaceOf(program, at), "  " + Decoded(program, at), OriginOf(program, at), TargetOf(program, at), true});
  }
}

// A trace's listing has no debug information, but its records name their source lines.
void AddTracedOrigins(const KernelReport& kernel, CodeView& view) {
  for (CodeRow& row : view.rows) {
    if (!row.place || row.origin) continue;
    const auto line = std::ranges::lower_bound(kernel.lines, *row.place, {}, &LineReport::place);
    if (line != kernel.lines.end() && line->place == row.place) row.origin = line->origin;
  }
}

std::vector<ViewedLink> ViewLinks(const Program& program, const MissingLinks& links) {
  std::vector<ViewedLink> viewed;
  for (const auto& [link, beside] :
       {std::pair(Link::kOrder, kNowhere), std::pair(Link::kDrain, links.drain_before),
        std::pair(Link::kWriteback, links.writeback_before), std::pair(Link::kWritebackWait, links.writeback_before),
        std::pair(Link::kScope, kNowhere), std::pair(Link::kInvalidate, links.invalidate_after),
        std::pair(Link::kInvalidateWait, links.invalidate_after)}) {
    if (links.missing.Has(link))
      viewed.push_back({link, beside == kNowhere ? std::nullopt : std::optional(PlaceOf(program, beside))});
  }
  return viewed;
}

void AddFindings(const Program& program, const std::vector<uint32_t>& functions, const CheckedCode& checked,
                 CodeView& view) {
  const std::vector<Finding>& findings = checked.findings;
  FileReport report = MakeFileReport(program, functions, findings);
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    view.findings.push_back({PlaceOf(program, finding.instruction), std::nullopt, std::move(report.findings[index]),
                             SubstitutedTextOf(program, finding.instruction)});
    if (finding.rule == Rule::kGlobalRace) view.findings.back().missing_links = ViewLinks(program, finding.links);
    if (finding.producer == kNowhere) continue;
    view.findings.back().producer = PlaceOf(program, finding.producer);
    view.findings.back().producer_substituted = SubstitutedTextOf(program, finding.producer);
  }
  std::ranges::stable_sort(view.findings, {}, [](const ViewedFinding& one) { return UrgencyOf(one.finding); });
}

// Where the kernel's own text has it, outside any macro.
Place OutermostPlace(const Program& program, uint32_t at) {
  SourceLocation location = program.instructions[at].location;
  if (location.expansion == 0) return PlaceOf(program, at);
  while (location.expansion != 0) location = program.sources->expansions[location.expansion].site;
  return {.line = location.line};
}

KernelScope ScopeOf(const Program& program, const std::vector<uint32_t>& call_tree) {
  KernelScope scope;
  for (const uint32_t index : call_tree) {
    const Function& function = program.functions[index];
    const uint32_t end = std::ranges::max(function.blocks, {}, &Block::end).end;
    scope.functions.push_back(Demangled(function.name));
    scope.extents.emplace_back(OutermostPlace(program, function.entry()), OutermostPlace(program, end - 1));
  }
  return scope;
}

}  // namespace

CodeView MakeCodeView(const Program& program, const std::vector<uint32_t>& functions, const CheckedCode& checked,
                      const std::vector<uint32_t>& run, std::span<const KernelReport> kernels) {
  CodeView view;
  view.path = program.path();
  for (const std::vector<uint32_t>& tree : CallTrees(program, run)) view.kernels.push_back(ScopeOf(program, tree));
  if (program.is_binary()) {
    AddDisassembly(program, functions, kernels, view);
  } else {
    AddSources(program, view);
  }
  if (!kernels.empty() && kernels.front().measured) AddTracedOrigins(kernels.front(), view);
  AddFindings(program, functions, checked, view);
  view.race_assumptions = checked.lds.assumptions;
  return view;
}

}  // namespace wavecnt::inline reports
