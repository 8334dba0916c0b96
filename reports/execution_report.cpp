#include "reports/execution_report.h"

#include <fmt/format.h>

#include "reports/finding_text.h"
#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

// "256", or "16x16".
template <typename Sizes>
std::string ExtentText(const Sizes& sizes) {
  const size_t dimensions = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(sizes.begin(), sizes.begin() + dimensions, "x"));
}

void AddScheduleLines(const ExecutionReport& run, std::vector<std::string>& lines) {
  if (run.schedule == "plain") return;
  const std::string schedule = run.seed ? fmt::format("with --seed {}", *run.seed) : "in the worst case";
  for (const CorruptedBuffer& corrupted : run.corruptions) {
    lines.push_back(fmt::format("{}, buffer {} differs from the plain schedule's in {} of {}, the first at byte {}",
                                schedule, corrupted.buffer, corrupted.bytes, Counted(corrupted.size, "byte"),
                                corrupted.first_byte));
  }
  if (run.corruptions.empty() && run.is_finished)
    lines.push_back(schedule + ", every buffer is as the plain schedule leaves it");
}

std::string OutcomeLine(const ExecutionReport& run, const FindingCounts& counts) {
  const auto [errors, warnings, unchecked] = counts;
  std::string found = errors > 0 ? Counted(errors, "error") : run.is_checked ? "no error" : "the checks off";
  if (warnings > 0) found += " and " + Counted(warnings, "warning");
  if (unchecked > 0) found += " and " + Counted(unchecked, "unchecked place");
  if (run.is_finished)
    return fmt::format("finished after {}, with {}", Counted(run.instructions, "instruction"), found);
  return fmt::format("did not finish: it stopped after {}, with {}, so the buffers are incomplete",
                     Counted(run.instructions, "instruction"), found);
}

}  // namespace

std::string ExecutionText(const ExecutionReport& run, std::string_view target, const FindingCounts& counts) {
  std::vector<std::string> lines = run.defaults;
  if (!run.zero_arguments.empty())
    lines.push_back(fmt::format("no --arg, and so 0: {}", fmt::join(run.zero_arguments, ", ")));
  if (!run.null_pointers.empty())
    lines.push_back(fmt::format("no --buffer, and so null: {}", fmt::join(run.null_pointers, ", ")));
  for (const std::string& kind : run.inexact) {
    lines.push_back(fmt::format("not bit-exact: {} may differ from the GPU's in their last bits",
                                kind == "transcendental" ? "transcendental functions"
                                : kind == "stochastic"   ? "stochastic conversions"
                                                         : "matrix and dot products"));
  }
  AddScheduleLines(run, lines);
  for (const SavedBuffer& saved : run.saved)
    lines.push_back(fmt::format("saved buffer {} to {}", saved.buffer, saved.path));
  lines.push_back(OutcomeLine(run, counts));
  std::string text = fmt::format(
      "{} ({}): {} workgroup{} of {} thread{}{}\n", Printable(run.kernel), target, ExtentText(run.grid),
      run.grid == GridPoint{1, 1, 1} ? "" : "s", ExtentText(run.shape), run.shape == WorkgroupShape{1, 1, 1} ? "" : "s",
      run.dynamic_lds_bytes == 0 ? ""
                                 : fmt::format(", with {} of dynamic LDS", Counted(run.dynamic_lds_bytes, "byte")));
  for (const std::string& line : lines) text += "  " + Printable(line) + "\n";
  return text;
}

}  // namespace wavecnt::inline reports
