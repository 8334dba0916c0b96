// What `diff` has found, as plain data, and its formats. `simulate --compare` shows the same report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/comparison.h"
#include "reports/diff/compared_rows.h"
#include "reports/file_report.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline reports {

// What the search for races or the simulator took for granted in one version.
struct Assumed {
  static constexpr std::string_view kOfSimulator = "simulation";

  std::string kind;
  std::string reason;
  std::string help = {};
};

// What has become of the proof that a function has no LDS race.
enum class ProofChange : uint8_t {
  kNotSought,  // It uses no LDS, or was not checked.
  kHolds,
  kGained,
  kAbsent,    // Neither version has one.
  kWeakened,  // ... and the new one rests on a further kind of assumption.
  kLost,
};

// What the two versions of a kernel store, on the same data.
struct ComparedResults {
  enum class Kind : uint8_t { kUnknown, kSame, kDifferent };

  Kind kind = Kind::kUnknown;
  std::string reason = {};
  bool was_run = false;
  bool is_on_users_data = false;
  bool may_differ = false;                // It is not known, though the code has changed and stores something.
  std::vector<std::string> made_up = {};  // "the memory of a, b", "--arg K=256"

  // On whether the two times are of the same work.
  bool casts_doubt() const { return kind == Kind::kDifferent || may_differ; }
};

struct FunctionDiff {
  enum class Presence : uint8_t { kBoth, kRemoved, kAdded };

  std::string name;
  std::string target;
  Presence presence = Presence::kBoth;
  bool is_run = false;  // `simulate` would run it.
  Outline before = {};  // These two, and the rows, are empty if no instruction differs.
  Outline after = {};
  std::vector<ComparedRow> rows = {};
  bool has_other_instructions = false;  // In more than their registers and their spelling.
  std::vector<PaddingChange> waits = {};
  std::vector<std::string> changed_settings = {};  // Of "descriptor", "metadata" and "annotations".
  FileReport new_findings = {};
  FileReport cured_findings = {};
  size_t still_unchecked = 0;  // Places in both versions, behind which anything may have changed.
  ProofChange proof = ProofChange::kNotSought;
  std::vector<Assumed> assumed_before = {};
  std::vector<Assumed> assumed_after = {};
  ComparedResults results = {};
  std::optional<Comparison> time = {};
  std::optional<int64_t> new_cycles = {};  // Of a kernel that is run only for --max-cycles.

  bool has_new_error() const {
    return std::ranges::count(new_findings.findings, Severity::kError, &ReportedFinding::severity) > 0;
  }
  bool has_other_results() const { return results.kind == ComparedResults::Kind::kDifferent; }
  bool has_worse_proof() const { return proof == ProofChange::kLost || proof == ProofChange::kWeakened; }
  bool has_changed() const {
    return presence != Presence::kBoth || has_other_instructions || !changed_settings.empty() || has_worse_proof() ||
           results.was_run || results.may_differ || !new_findings.findings.empty() ||
           !cured_findings.findings.empty() || (time && time->cycles.before != time->cycles.after);
  }
};

struct DiffReport {
  std::string before_path;
  std::string after_path;
  std::vector<FunctionDiff> functions = {};
  std::vector<std::string> unread = {};  // Why parts of the new version could not be read, where the old had no such.
  Severity fail_on = Severity::kError;
  // These two are lines for standard error. A failure is a gate that the new version does not pass.
  std::vector<std::string> notes = {};
  std::vector<std::string> failures = {};
};

// "wait", "nop" or "delay". s_wait_alu is a wait.
std::string_view KindOf(const FunctionDiff& function, const PaddingChange& change);
// "3 waits and 1 nop changed; it takes 2.5% more time". A new error comes first.
std::string Summary(const FunctionDiff& function);
// One sentence, which every format of both commands shows.
std::string Verdict(const DiffReport& report);

// How a verdict is to be taken. Only a time that nothing casts doubt on is slower or faster.
enum class Tone : uint8_t { kFault, kDoubt, kSlower, kFaster, kSame };
Tone ToneOf(const DiffReport& report);
Tone ToneOf(const FunctionDiff& function);
// The worst that has happened to it, in a few words: "1 new error", or "+2.5% time". Empty if nothing has.
std::string WorstChange(const FunctionDiff& function);

// Those that have changed, with other results, new findings and lost proofs first and then by how much their time has.
std::vector<const FunctionDiff*> MostChangedFirst(const DiffReport& report);
// The same, with those that have a fault first, and at the end those in which only an operand differs.
std::vector<const FunctionDiff*> ListedOnPage(const DiffReport& report);
// Those with a time, in the order of the runs that `simulate` reports.
std::vector<const FunctionDiff*> TimedInOrder(const DiffReport& report);
// "same", "different" or "unknown".
std::string_view ResultsName(const ComparedResults& results);
// "results same: in 4 workgroups".
std::string ResultsLine(const ComparedResults& results);
// "assumed: ..." for the new version, and then "assumed of old.s: ..." where that differs.
std::vector<std::string> GuessLines(const DiffReport& report, const FunctionDiff& function);
// How the results compare and what was made up to compare them, followed by the GuessLines.
std::vector<std::string> AssumptionLines(const DiffReport& report, const FunctionDiff& function);

std::string DiffText(const DiffReport& report, bool lists_all, bool colour);
std::string DiffJson(const DiffReport& report);
std::string DiffPage(const DiffReport& report);
// Throws StatementError if the format is none of those three.
std::string RenderDiff(const DiffReport& report, const SimulationStyle& style);

}  // namespace wavecnt::inline reports
