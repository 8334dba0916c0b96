// What `diff` has found, as plain data, and its formats.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/comparison.h"
#include "reports/file_report.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline reports {

struct FunctionDiff {
  enum class Presence : uint8_t { kBoth, kRemoved, kAdded };

  std::string name;
  std::string target;
  Presence presence = Presence::kBoth;
  Outline before = {};  // These two, and the pairs, are empty if no instruction differs.
  Outline after = {};
  std::vector<RowPair> pairs = {};
  std::vector<PaddingChange> waits = {};
  FileReport new_findings = {};
  FileReport cured_findings = {};
  std::optional<Comparison> time = {};  // Of a kernel.

  bool has_changed() const {
    return presence != Presence::kBoth || !pairs.empty() || !new_findings.findings.empty() ||
           !cured_findings.findings.empty() || (time && time->cycles.before != time->cycles.after);
  }
};

struct DiffReport {
  std::string before_path;
  std::string after_path;
  std::vector<FunctionDiff> functions;
  std::vector<std::string> notes;
};

// "wait", "nop" or "delay". s_wait_alu is a wait.
std::string_view KindOf(const FunctionDiff& function, const PaddingChange& change);
// "3 waits and 1 nop changed; it takes 2.5% more time".
std::string Summary(const FunctionDiff& function);
// One sentence.
std::string Verdict(const DiffReport& report);
// Those that have changed, with new findings first and then by how much their time has.
std::vector<const FunctionDiff*> MostChangedFirst(const DiffReport& report);

std::string DiffText(const DiffReport& report, bool lists_all, bool colour);
std::string DiffJson(const DiffReport& report);
std::string DiffPage(const DiffReport& report);
// Throws StatementError if the format is none of those three.
std::string RenderDiff(const DiffReport& report, const SimulationStyle& style);

}  // namespace wavecnt::inline reports
