#include "verifier/perf/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/wording.h"

namespace wavecnt::inline verifier {
namespace {

constexpr size_t kMostStepsNamed = 4;

int LimitOf(const Edit& edit, Counter counter) {
  return edit.Loosens() ? edit.As<SetThreshold>()->limit : edit.As<AddWait>()->waits[counter];
}

// Each once, however often its line is expanded.
std::vector<std::string> StepsOf(const Program& program, const Move& move) {
  const std::string here = PlaceName(program, move.wait());
  std::vector<std::string> steps;
  std::set<std::string> said;
  for (const Edit& edit : move.edits) {
    const int limit = LimitOf(edit, move.counter);
    if (limit == Waits::kNone) continue;
    const std::string place = PlaceName(program, edit.instruction);
    std::string step = edit.Loosens() && place == here
                           ? fmt::format("{} here", limit)
                           : fmt::format("{} {} {}", limit, edit.Loosens() ? "at" : "before", place);
    if (said.insert(step).second) steps.push_back(std::move(step));
  }
  if (steps.size() > kMostStepsNamed + 1) {
    steps[kMostStepsNamed] = fmt::format("{} more steps", steps.size() - kMostStepsNamed);
    steps.resize(kMostStepsNamed + 1);
  }
  return steps;
}

std::string CompanyOf(const Program& program, const Move& move) {
  std::set<std::string> waits;
  for (const Edit& edit : move.edits) {
    if (edit.Loosens()) waits.insert(PlaceName(program, edit.instruction));
  }
  if (waits.size() == 1) return "";
  return waits.size() == 2 ? "; 1 other wait changes with it"
                           : fmt::format("; {} other waits change with it", waits.size() - 1);
}

}  // namespace

Rule RuleOfMove(const Move& move) {
  const auto drops = [&](const Edit& edit) { return LimitOf(edit, move.counter) == Waits::kNone; };
  return std::ranges::all_of(move.edits, drops) ? Rule::kRedundantWait : Rule::kExcessiveWait;
}

std::string Advice(const Program& program, const Move& move) {
  const std::string_view counter = CounterName(program.target.family(), move.counter);
  if (RuleOfMove(move) == Rule::kRedundantWait)
    return fmt::format("nothing needs this wait on {}{}", counter, CompanyOf(program, move));
  const std::string_view cause =
      move.leaves_direct_loads ? "this waits for direct loads whose bytes no wave needs yet; " : "";
  if (move.leaves_direct_loads && move.edits.size() == 1) {
    return fmt::format("{}{} can be {}, not {}", cause, counter, LimitOf(move.edits.front(), move.counter),
                       program.op(move.wait()).waits[move.counter]);
  }
  return fmt::format("{}it is enough to wait on {} for {}{}", cause, counter,
                     fmt::join(StepsOf(program, move), ", then "), CompanyOf(program, move));
}

std::string AdviceForLoop(const Program& program, const Move& move) {
  return "only the first iteration needs a wait this strict; with a flush before the loop, " + Advice(program, move);
}

Counter TunedCounter(const Finding& finding) {
  for (const Edit& edit : finding.edits) {
    if (const auto* threshold = edit.As<SetThreshold>()) return threshold->counter;
  }
  return {};
}

}  // namespace wavecnt::inline verifier
