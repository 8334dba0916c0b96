#include "driver/report_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/call_trees.h"
#include "driver/find_faults.h"
#include "driver/pricing.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {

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

void AdoptLaunch(const SimulationOptions& run, LaunchSettings& launch) {
  launch.arguments = run.arguments;
  launch.grid = run.grid;
  launch.dynamic_lds_bytes = run.dynamic_lds_bytes;
  if (run.workgroup_size) launch.shape = run.shape.value_or(WorkgroupShape{*run.workgroup_size, 1, 1});
}

void AddCodeView(const Program& program, std::vector<uint32_t> shown, const std::vector<uint32_t>& run,
                 unsigned threads, SimulateReport& report) {
  for (const std::vector<uint32_t>& called : CallTrees(program, run))
    shown.insert(shown.end(), called.begin(), called.end());
  std::ranges::sort(shown);
  shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
  Selection every_rule = kAllRules;
  every_rule.grading = Grading::kByEvidence;
  ProgramAnalyses analyses(program);
  Workers workers(threads);
  CheckedCode checked;
  checked.findings = FindFaults(analyses, shown, every_rule, workers, Masked::kNone, &checked.lds);
  std::erase_if(checked.findings, [](const Finding& finding) { return finding.is_only_counted; });
  PriceFindings(program, checked.findings);
  report.code_views.push_back(MakeCodeView(program, shown, checked, run, std::span(report.kernels).last(run.size())));
}

}  // namespace wavecnt::inline driver
