#include "driver/report_parts.h"

#include <fmt/core.h>
#include <algorithm>
#include "driver/pricing.h"
#include "kernel/wording.h"
#include "verifier/verify.h"

namespace wavecnt {

void AddNote(const std::string& note, SimulateReport& report) {
  if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
}

// A library may have thousands of kernels, so only the first that reached a limit is described.
void AddTimelineNotes(SimulateReport& report) {
  size_t limited = 0;
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.timeline.notes.empty() || limited++ > 0) continue;
    for (const std::string& note : kernel.timeline.notes) AddNote(Demangled(kernel.name) + ": " + note, report);
  }
  if (limited == 0 || report.kernels.size() == 1) return;
  AddNote(fmt::format("{} of {} timelines are cut or coarsened; they share one budget, which --kernel gives to fewer",
                      limited, report.kernels.size()),
          report);
}

void AddOutline(const Program& program, const Function& function, const Loops& loops, KernelReport& kernel) {
  std::vector<uint32_t> run;
  run.reserve(kernel.lines.size());
  for (const LineReport& line : kernel.lines) run.push_back(line.instruction);
  kernel.outline = OutlineOf(program, function, loops, run);
}

void AddCodeView(const Program& program, const std::vector<uint32_t>& shown, size_t kernels, SimulateReport& report) {
  Selection every_rule = kAllRules;
  every_rule.grading = Grading::kByEvidence;
  std::vector<Finding> findings = Verify(program, shown, every_rule);
  std::erase_if(findings, [](const Finding& finding) { return finding.is_only_counted; });
  PriceFindings(program, findings);
  report.code_views.push_back(MakeCodeView(program, shown, findings, std::span(report.kernels).last(kernels)));
}

}  // namespace wavecnt
