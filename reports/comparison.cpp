#include "reports/comparison.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace wavecnt::inline reports {
namespace {

std::vector<Change> LargestFirst(std::vector<Change> changes) {
  std::erase_if(changes, [](const Change& c) { return c.before == c.after; });
  std::ranges::stable_sort(changes, std::greater<>(), [](const Change& c) { return std::abs(c.after - c.before); });
  return changes;
}

std::vector<Change> StallChanges(const KernelReport& before, const KernelReport& after) {
  StallsByCause causes = before.stalls;
  causes.insert(after.stalls.begin(), after.stalls.end());
  const auto cycles = [](const StallsByCause& stalls, const std::string& cause) {
    return stalls.contains(cause) ? static_cast<double>(stalls.at(cause)) : 0;
  };
  std::vector<Change> changes;
  for (const auto& [cause, own] : causes)
    changes.push_back({cause, cycles(before.stalls, cause), cycles(after.stalls, cause)});
  return LargestFirst(std::move(changes));
}

// A binary's loops have no labels.
std::string LoopName(const KernelReport& report, const LoopReport& loop) {
  return loop.place.address && loop.label == loop.place.Name() ? fmt::format("loop {}", &loop - report.loops.data() + 1)
                                                               : loop.label;
}

std::vector<Change> LoopChanges(const KernelReport& before, const KernelReport& after, const Alignment& alignment) {
  std::map<uint32_t, const LoopReport*> others;
  for (const LoopReport& loop : after.loops) others[loop.header] = &loop;
  std::vector<Change> changes;
  for (const LoopReport& loop : before.loops) {
    const auto twin = others.extract(alignment.LoopAfter(loop.header));
    const LoopReport* other = twin.empty() ? nullptr : twin.mapped();
    changes.push_back({LoopName(before, loop), loop.cycles_per_iteration,
                       other == nullptr ? 0 : other->cycles_per_iteration, loop.place,
                       other == nullptr ? std::nullopt : std::optional(other->place),
                       other == nullptr ? "" : LoopName(after, *other)});
  }
  for (const auto& [header, loop] : others)
    changes.push_back(
        {LoopName(after, *loop), 0, loop->cycles_per_iteration, std::nullopt, loop->place, LoopName(after, *loop)});
  return LargestFirst(std::move(changes));
}

double StallsAt(const KernelReport& kernel, const Place& place) {
  const auto line = std::ranges::lower_bound(kernel.lines, place, {}, &LineReport::place);
  return line != kernel.lines.end() && line->place == place ? static_cast<double>(line->stall_cycles) : 0;
}

// A macro's line stands for all its expansions, and is paired once.
std::vector<Change> LineChanges(const KernelReport& before, const KernelReport& after, const Alignment& alignment) {
  std::vector<Change> changes;
  std::set<Place> seen_before;
  std::set<Place> seen_after;
  for (const OutlineRow& row : before.outline) {
    if (!seen_before.insert(row.place).second) continue;
    Change& change = changes.emplace_back(Change{row.text, StallsAt(before, row.place), 0, row.place});
    const uint32_t twin = alignment.InstructionAfter(row.instruction);
    const auto other = std::ranges::lower_bound(after.outline, twin, {}, &OutlineRow::instruction);
    if (twin == kNowhere || !seen_after.insert(other->place).second) continue;
    change.after = StallsAt(after, other->place);
    change.after_place = other->place;
    change.after_name = other->text;
  }
  for (const OutlineRow& row : after.outline) {
    if (seen_after.insert(row.place).second)
      changes.push_back({row.text, 0, StallsAt(after, row.place), std::nullopt, row.place, row.text});
  }
  return LargestFirst(std::move(changes));
}

int64_t WavesInWorkgroup(const KernelReport& kernel) {
  return kernel.occupancy ? kernel.waves / std::max<int64_t>(kernel.occupancy->workgroups, 1) : kernel.waves;
}

// With no grid, a run is of as many waves as a unit holds. A version of which fewer fit ends sooner, with less done.
void EvenOutWaves(const KernelReport& before, const KernelReport& after, Comparison& comparison) {
  if (comparison.microseconds || comparison.has_fault()) return;
  if (WavesInWorkgroup(before) != WavesInWorkgroup(after)) {
    comparison.caveats.push_back(
        {"another workgroup size", fmt::format("a workgroup has {} waves and then {}, so the two may do different work",
                                               WavesInWorkgroup(before), WavesInWorkgroup(after))});
  } else if (before.waves != after.waves) {
    comparison.cycles_for_equal_waves =
        Change{fmt::format("cycles for {} waves, of which a unit now holds {}", before.waves, after.waves),
               comparison.cycles.before, std::round(comparison.cycles.after * before.waves / after.waves)};
  }
}

}  // namespace

Comparison Compare(const KernelReport& before, const KernelReport& after, const Alignment& alignment) {
  Comparison comparison;
  comparison.name = before.name;
  comparison.own_stopped = !before.stopped.empty();
  comparison.other_stopped = !after.stopped.empty();
  comparison.fault = after.Fault(before.met_unchecked);
  comparison.own_fault = before.Fault(true);
  comparison.cycles = {"cycles", static_cast<double>(before.whole_cycles()), static_cast<double>(after.whole_cycles())};
  if (before.launch && after.launch)
    comparison.microseconds = Change{"microseconds", before.launch->microseconds, after.launch->microseconds};
  comparison.instructions = {"instructions", static_cast<double>(before.instructions),
                             static_cast<double>(after.instructions)};
  comparison.stalls = StallChanges(before, after);
  comparison.loops = LoopChanges(before, after, alignment);
  comparison.lines = LineChanges(before, after, alignment);
  if (std::ranges::any_of(comparison.loops, [](const Change& loop) { return loop.is_gone() || loop.is_new(); })) {
    comparison.caveats.push_back(
        {"other loops", "the two run different loops, so trip counts that are guessed may not match; --arg sets them"});
  }
  if (before.target != after.target)
    comparison.caveats.push_back({"another GPU", fmt::format("the two run on {} and {}", before.target, after.target)});
  EvenOutWaves(before, after, comparison);
  return comparison;
}

std::string RelativeChange(const Change& change) {
  if (change.is_gone()) return "gone";
  return change.before == 0 ? (change.after == 0 ? "" : "new")
                            : fmt::format("{:+.1f}%", 100 * (change.after / change.before - 1));
}

std::string SpeedVerdict(const Change& time) {
  if (time.before == time.after) return "takes the same time";
  const double percent = 100 * std::abs(time.after - time.before) / std::max(time.before, 1e-9);
  return fmt::format("takes {} {} time", percent < 0.05 ? "under 0.1%" : fmt::format("{:.1f}%", percent),
                     time.after < time.before ? "less" : "more");
}

}  // namespace wavecnt::inline reports
