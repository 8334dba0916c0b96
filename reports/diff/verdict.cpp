// Sums up a function's changes in a line, and a whole report in a sentence.
#include <fmt/format.h>

#include <set>

#include "kernel/wording.h"
#include "reports/diff/diff_report.h"
#include "reports/finding_text.h"

namespace wavecnt::inline reports {
namespace {

using Functions = std::span<const FunctionDiff>;

// "a", "a and b", "a, b and c".
std::string Listed(std::span<const std::string> items) {
  if (items.size() == 1) return items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

size_t CountOfSeverity(Functions functions, FileReport FunctionDiff::* which, Severity severity) {
  size_t count = 0;
  for (const FunctionDiff& function : functions)
    count += static_cast<size_t>(std::ranges::count((function.*which).findings, severity, &ReportedFinding::severity));
  return count;
}

// "1 new error", "2 new warnings".
std::vector<std::string> NewFindingCounts(Functions functions, size_t unread) {
  std::vector<std::string> counts;
  for (const auto& [severity, noun] :
       {std::pair(Severity::kError, "new error"), std::pair(Severity::kWarning, "new warning"),
        std::pair(Severity::kPerf, "new perf finding"), std::pair(Severity::kNote, "new unchecked place")}) {
    const size_t count =
        CountOfSeverity(functions, &FunctionDiff::new_findings, severity) + (severity == Severity::kNote ? unread : 0);
    if (count > 0) counts.push_back(Counted(count, noun));
  }
  return counts;
}

std::string FindingsClause(const DiffReport& report) {
  const std::vector<std::string> added = NewFindingCounts(report.functions, report.unread.size());
  const size_t cured = CountOfSeverity(report.functions, &FunctionDiff::cured_findings, Severity::kError);
  size_t unchecked = 0;
  for (const FunctionDiff& function : report.functions) unchecked += function.still_unchecked;
  return "has " + (added.empty() ? "no new error" : Listed(added)) +
         (cured == 0 ? "" : ", cures " + Counted(cured, "error")) +
         (unchecked == 0 ? "" : ", still has " + Counted(unchecked, "unchecked place"));
}

// Empty if no kernel computes something else.
std::string ResultsClause(const DiffReport& report) {
  std::vector<const FunctionDiff*> found;
  for (const FunctionDiff& function : report.functions) {
    if (function.has_other_results()) found.push_back(&function);
  }
  if (found.empty()) return "";
  const bool is_users =
      std::ranges::any_of(found, [](const FunctionDiff* one) { return one->results.is_on_users_data; });
  return fmt::format("computes different results in {}, on {} data, so its time means nothing",
                     found.size() == 1 ? Demangled(found.front()->name) : Counted(found.size(), "kernel"),
                     is_users ? "the given" : "made-up");
}

// Of the functions that have changed, by the worst that has happened to any. Empty if all are proven.
std::string ProofClause(const DiffReport& report) {
  for (const ProofChange change : {ProofChange::kLost, ProofChange::kWeakened, ProofChange::kAbsent}) {
    std::vector<const FunctionDiff*> found;
    for (const FunctionDiff& function : report.functions) {
      if (function.proof == change && function.has_changed()) found.push_back(&function);
    }
    if (found.empty()) continue;
    const std::string subject = found.size() == 1 ? Demangled(found.front()->name) : Counted(found.size(), "function");
    if (change == ProofChange::kLost) return fmt::format(", loses the proof of no LDS race in {}", subject);
    if (change == ProofChange::kWeakened) return fmt::format(", needs a new assumption about LDS races in {}", subject);
    return fmt::format(", is not proven free of LDS races in {}", subject);
  }
  return "";
}

std::string ChangedPadding(Functions functions) {
  std::map<std::string_view, size_t, std::greater<>> counts;
  for (const FunctionDiff& function : functions) {
    for (const PaddingChange& change : function.waits) ++counts[KindOf(function, change)];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(Counted(count, kind));
  return (parts.empty() ? "no wait, nop or delay" : Listed(parts)) + " changed";
}

// Of the kernels whose runs both went well.
struct TotalTime {
  explicit TotalTime(Functions functions) {
    for (const FunctionDiff& function : functions) {
      if (!function.time || function.time->has_fault()) continue;
      const Change own = function.time->time();
      time.before += own.before;
      time.after += own.after;
      slower += own.after > own.before ? 1 : 0;
      ++kernels;
      for (const Caveat& caveat : function.time->caveats) differences.insert(caveat.difference);
    }
  }

  std::string Doubt() const {
    return differences.empty() ? "" : fmt::format(" (with {})", fmt::join(differences, ", "));
  }

  Change time;
  size_t kernels = 0;
  size_t slower = 0;
  std::set<std::string_view> differences;
};

bool HasNewFault(const FunctionDiff& function) {
  return function.time && !function.time->fault.empty() && function.time->fault != function.time->own_fault;
}

// Empty if no kernel ran.
std::string TimeClause(const DiffReport& report) {
  const Functions functions = report.functions;
  if (std::ranges::none_of(functions, [](const FunctionDiff& function) { return function.time.has_value(); }))
    return "";
  if (std::ranges::any_of(functions, &FunctionDiff::has_new_error)) return ", so its time means nothing";
  const TotalTime total(functions);
  for (const FunctionDiff& function : functions) {
    if (HasNewFault(function))
      return fmt::format(", and {} {} there, so its time means nothing", Demangled(function.name),
                         function.time->fault);
  }
  for (const FunctionDiff& function : functions) {
    if (total.kernels > 0 || !function.time) continue;
    return fmt::format(", and {} {} in {}, so the times cannot be compared", Demangled(function.name),
                       function.time->own_fault, function.time->fault.empty() ? report.before_path : "both versions");
  }
  const auto left_out = static_cast<size_t>(std::ranges::count_if(
      functions, [](const FunctionDiff& function) { return function.time && function.time->has_fault(); }));
  std::string clause = fmt::format(", and {} in the simulator{}", SpeedVerdict(total.time), total.Doubt());
  if (total.kernels > 1) {
    clause += fmt::format(" over {} kernels, {} of them slower", total.kernels,
                          total.slower == 0 ? "none" : std::to_string(total.slower));
  }
  return left_out == 0 ? clause
                       : fmt::format("{}, without {} whose run went wrong", clause, Counted(left_out, "kernel"));
}

Tone ToneOfFunctions(Functions functions) {
  if (std::ranges::any_of(functions, &FunctionDiff::has_new_error) || std::ranges::any_of(functions, HasNewFault) ||
      std::ranges::any_of(functions, &FunctionDiff::has_other_results))
    return Tone::kFault;
  const auto casts_doubt = [](const FunctionDiff& function) {
    return !function.new_findings.findings.empty() || function.has_worse_proof() ||
           (function.time && !function.time->is_sound());
  };
  if (std::ranges::any_of(functions, casts_doubt)) return Tone::kDoubt;
  const Change time = TotalTime(functions).time;
  return time.after > time.before ? Tone::kSlower : time.after < time.before ? Tone::kFaster : Tone::kSame;
}

}  // namespace

std::string Summary(const FunctionDiff& function) {
  if (function.presence == FunctionDiff::Presence::kRemoved) return "removed";
  std::vector<std::string> parts = NewFindingCounts({&function, 1}, 0);
  if (function.has_other_results()) parts.insert(parts.begin(), "different results");
  if (function.proof == ProofChange::kLost) parts.emplace_back("the proof of no LDS race is lost");
  if (function.proof == ProofChange::kWeakened) parts.emplace_back("a new assumption about LDS races");
  parts.push_back(function.presence == FunctionDiff::Presence::kAdded ? "added" : ChangedPadding({&function, 1}));
  if (!function.changed_settings.empty())
    parts.push_back(fmt::format("its {} changed", Listed(function.changed_settings)));
  if (function.new_cycles) parts.push_back(fmt::format("it takes {} cycles", *function.new_cycles));
  if (const std::optional<Comparison>& time = function.time) {
    if (function.has_new_error() || function.has_other_results()) {
      parts.emplace_back("its time means nothing");
    } else if (time->has_fault()) {
      parts.push_back(time->fault.empty() ? "the old version " + time->own_fault : "it " + time->fault);
    } else {
      parts.push_back("it " + SpeedVerdict(time->time()) + TotalTime({&function, 1}).Doubt());
    }
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string Verdict(const DiffReport& report) {
  std::string unpaired;
  for (const auto& [presence, verb] :
       {std::pair(FunctionDiff::Presence::kAdded, "added"), std::pair(FunctionDiff::Presence::kRemoved, "removed")}) {
    if (const auto count = std::ranges::count(report.functions, presence, &FunctionDiff::presence))
      unpaired += fmt::format(", {} {}", Counted(static_cast<size_t>(count), "function"), verb);
  }
  if (const std::string results = ResultsClause(report); !results.empty()) {
    return fmt::format("{} {}; it {}{}; {}{}.", report.after_path, results, FindingsClause(report), ProofClause(report),
                       ChangedPadding(report.functions), unpaired);
  }
  return fmt::format("{} {}{}{}; {}{}.", report.after_path, FindingsClause(report), ProofClause(report),
                     TimeClause(report), ChangedPadding(report.functions), unpaired);
}

Tone ToneOf(const DiffReport& report) {
  const Tone tone = ToneOfFunctions(report.functions);
  return report.unread.empty() ? tone : std::min(tone, Tone::kDoubt);
}

Tone ToneOf(const FunctionDiff& function) { return ToneOfFunctions({&function, 1}); }

std::string WorstChange(const FunctionDiff& function) {
  if (function.presence == FunctionDiff::Presence::kRemoved) return "removed";
  const std::vector<std::string> findings = NewFindingCounts({&function, 1}, 0);
  if (function.has_other_results())
    return function.has_new_error() ? "different results, " + findings.front() : "different results";
  if (function.has_new_error()) return findings.front();
  if (function.time && HasNewFault(function)) return function.time->fault;
  std::vector<std::string> parts;
  if (!findings.empty()) parts.push_back(findings.front());
  if (function.has_worse_proof()) parts.emplace_back("LDS races not ruled out");
  if (const size_t cured = CountOfSeverity({&function, 1}, &FunctionDiff::cured_findings, Severity::kError))
    parts.push_back(Counted(cured, "error") + " cured");
  if (const TotalTime total({&function, 1}); total.time.before != total.time.after)
    parts.push_back(RelativeChange(total.time) + " time" + total.Doubt());
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace wavecnt::inline reports
