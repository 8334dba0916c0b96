#include "reports/code_view.h"

#include <algorithm>
#include <map>

#include "kernel/wording.h"

namespace wavecnt {
namespace {

void AddFile(const std::string& included_path, std::string_view text, CodeView& view) {
  if (!included_path.empty()) view.rows.push_back({std::nullopt, included_path});
  for (uint32_t line = 1; !text.empty(); ++line) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    view.rows.push_back({Place{.path = included_path, .line = line}, std::string(text.substr(0, end))});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
}

// The main file, and each included one that holds an instruction.
void AddSources(const Program& program, CodeView& view) {
  std::map<std::string, std::string_view> files = {{"", program.sources->files.front().text}};
  std::map<Place, Origin> origins;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const Place place = PlaceOf(program, at);
    files.try_emplace(place.path, program.sources->files[program.instructions[at].location.file].text);
    if (std::optional<Origin> origin = OriginOf(program, at)) origins.try_emplace(place, *std::move(origin));
  }
  for (const auto& [path, text] : files) AddFile(path, text, view);
  for (CodeRow& row : view.rows) {
    if (const auto found = row.place ? origins.find(*row.place) : origins.end(); found != origins.end())
      row.origin = found->second;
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
    view.rows.push_back({PlaceOf(program, at), "  " + TextOf(program, at), OriginOf(program, at)});
  }
}

void AddFindings(const Program& program, const std::vector<uint32_t>& functions, const std::vector<Finding>& findings,
                 CodeView& view) {
  FileReport report = MakeFileReport(program, functions, findings);
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    view.findings.push_back({PlaceOf(program, finding.instruction), {}, std::move(report.findings[index])});
    if (finding.producer != kNowhere) view.findings.back().producer = PlaceOf(program, finding.producer);
  }
}

}  // namespace

CodeView MakeCodeView(const Program& program, const std::vector<uint32_t>& functions,
                      const std::vector<Finding>& findings, std::span<const KernelReport> kernels) {
  CodeView view;
  view.kernels = kernels.size();
  if (program.is_binary()) {
    AddDisassembly(program, functions, kernels, view);
  } else {
    AddSources(program, view);
  }
  AddFindings(program, functions, findings, view);
  return view;
}

}  // namespace wavecnt
