#include "reports/stall_profile.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "kernel/wording.h"

namespace wavecnt::inline reports {
namespace {

// A pipe that is this busy leaves little for better waits to win.
constexpr double kSaturated = 0.75;

std::string Bottleneck(const KernelReport& report) {
  std::vector<std::pair<std::string, double>> pipes = report.pipes;
  std::ranges::stable_sort(pipes, std::greater<>(), &std::pair<std::string, double>::second);
  if (pipes[0].second >= kSaturated) {
    std::string text = fmt::format("The {} pipe is busy for {:.0f}% of the run", pipes[0].first, 100 * pipes[0].second);
    const auto worst = std::ranges::max_element(report.lines, {}, &LineReport::bank_conflict_cycles);
    if (pipes[0].first == PipeName(Pipe::kLds) && worst->bank_conflict_cycles > 0)
      text += ", with bank conflicts, most at " + worst->place.Name();
    if (pipes[1].second >= kSaturated)
      text += fmt::format(", and the {} pipe for {:.0f}%", pipes[1].first, 100 * pipes[1].second);
    return text + ".";
  }
  const auto causes = Ranked(report.stalls);
  if (causes.empty() || causes.front().second < report.issue_cycles) {
    return fmt::format("Waves spend {:.0f}% of their time issuing instructions.", Percent(report.issue_cycles, report));
  }
  const LineReport& worst = *std::ranges::max_element(report.lines, {}, &LineReport::stall_cycles);
  const std::string awaited =
      worst.waited_for.empty() ? "" : ", and waits for " + Ranked(worst.waited_for).front().first.Name();
  return fmt::format("Waves stall on {} for {:.0f}% of their time. The worst instruction, at {}, takes {:.0f}%{}{}.",
                     causes.front().first, Percent(causes.front().second, report), worst.place.Name(),
                     Percent(worst.stall_cycles, report),
                     Ranked(worst.stalls).front().first == causes.front().first
                         ? ""
                         : ", mostly on " + Ranked(worst.stalls).front().first,
                     awaited);
}

// What is wrong with the launch comes before what is wrong with the code.
std::string LaunchBottleneck(const LaunchSummary& launch, const std::string& of_unit) {
  constexpr double kLargeShare = 0.3;
  std::string text;
  if (const double share = launch.overhead_microseconds / launch.microseconds; share >= kLargeShare)
    text += fmt::format("Starting and ending the launch takes {:.0f}% of its time. ", 100 * share);
  const double last = launch.rounds - std::floor(launch.rounds);
  if (launch.workgroups < launch.units) {
    text += fmt::format("Only {} of {} units get a workgroup. ", launch.workgroups, launch.units);
  } else if (launch.rounds > 1 && last > 0 && last <= 0.5 && (1 - last) / std::ceil(launch.rounds) >= kLargeShare / 2) {
    text += fmt::format("The last of {:.0f} rounds is only {:.0f}% full. ", std::ceil(launch.rounds), 100 * last);
  }
  return text + of_unit;
}

void KeepWorse(BankCollision& kept, BankCollision other) {
  if (std::popcount(other.lanes) > std::popcount(kept.lanes)) kept = other;
}

}  // namespace

StallProfile::Totals& StallProfile::TotalsOf(uint32_t instruction) {
  auto& [recent, totals] = recent_[instruction % recent_.size()];
  if (totals == nullptr || recent != instruction) totals = &totals_[recent = instruction];
  return *totals;
}

void StallProfile::OnIssue(uint32_t wave, uint32_t instruction, Cycle /*cycle*/, Cycle length) {
  callees_.Add(wave, instruction, length);
  Totals& totals = TotalsOf(instruction);
  ++totals.count;
  totals.issue_cycles += length;
}

void StallProfile::OnStall(uint32_t wave, uint32_t instruction, Cycle begin, const Delayed& stall) {
  callees_.Add(wave, instruction, stall.until - begin);
  Totals& totals = TotalsOf(instruction);
  totals.stalls[Index(stall.cause)] += stall.until - begin;
  if (stall.awaited != kNowhere) totals.awaited[stall.awaited] += stall.until - begin;
}

void StallProfile::OnBankConflicts(uint32_t /*wave*/, uint32_t instruction, Cycle cycles, BankCollision worst) {
  Totals& totals = TotalsOf(instruction);
  totals.conflict_cycles += cycles;
  KeepWorse(totals.collision, worst);
}

void StallProfile::OnStale(uint32_t /*wave*/, const StaleAccess& access) {
  StaleTotals& totals = stale_[{access.instruction, access.producer}];
  if (totals.count++ == 0) totals.first = access;
}

void StallProfile::AddStale(KernelReport& report) const {
  std::map<std::pair<Place, std::optional<Place>>, StaleReport> by_places;
  for (const auto& [instructions, totals] : stale_) {
    const StaleAccess& access = totals.first;
    StaleReport stale = {PlaceOf(program_, access.instruction), {}, RegisterName(access.registers), access.written};
    if (access.producer != kNowhere) stale.producer = PlaceOf(program_, access.producer);
    by_places.try_emplace({stale.place, stale.producer}, stale).first->second.count += totals.count;
  }
  for (auto& [places, stale] : by_places) report.stale.push_back(std::move(stale));
}

void StallProfile::AddLines(KernelReport& report) const {
  std::map<Place, LineReport> lines;
  // In order, so that a macro's line has the origin of its first use.
  std::vector<uint32_t> instructions;
  instructions.reserve(totals_.size());
  for (const auto& [at, totals] : totals_) instructions.push_back(at);
  std::ranges::sort(instructions);
  for (const uint32_t at : instructions) {
    const Totals& totals = totals_.at(at);
    const auto [found, is_new] = lines.try_emplace(PlaceOf(program_, at));
    LineReport& line = found->second;
    if (is_new) {
      line.place = found->first;
      line.instruction = at;
      line.text = TextOf(program_, at);
      line.origin = OriginOf(program_, at);
    }
    line.count += totals.count;
    line.bank_conflict_cycles += totals.conflict_cycles;
    KeepWorse(line.collision, totals.collision);
    report.instructions += totals.count;
    report.issue_cycles += totals.issue_cycles;
    for (size_t cause = 0; cause < kCauseCount; ++cause) {
      if (totals.stalls[cause] == 0) continue;
      const std::string name(CauseName(program_.target.family(), static_cast<Cause>(cause)));
      line.stalls[name] += totals.stalls[cause];
      line.stall_cycles += totals.stalls[cause];
      report.stalls[name] += totals.stalls[cause];
    }
    for (const auto& [awaited, cycles] : totals.awaited) line.waited_for[PlaceOf(program_, awaited)] += cycles;
  }
  for (auto& [place, line] : lines) report.lines.push_back(std::move(line));
}

void StallProfile::AddLoops(const Loops& loops, KernelReport& report) const {
  // An outer loop has a smaller number than those inside it, so the inner ones are folded into it first.
  std::map<uint32_t, Cycle, std::greater<>> cycles;
  for (const auto& [at, totals] : totals_) {
    if (loops.Innermost(at) == kNowhere) continue;
    cycles[loops.Innermost(at)] += std::accumulate(totals.stalls.begin(), totals.stalls.end(), totals.issue_cycles);
  }
  callees_.MoveToCallers(loops, [&](uint32_t loop, Cycle spent) { cycles[loop] += spent; });
  for (const auto& [loop, spent] : cycles) {
    if (loops[loop].parent != kNowhere) cycles[loops[loop].parent] += spent;
    const auto header = totals_.find(loops[loop].header);
    if (header == totals_.end() || header->second.count == 0) continue;
    const int64_t iterations = header->second.count;
    report.loops.push_back({JumpName(program_, loops[loop].header), PlaceOf(program_, loops[loop].header),
                            loops[loop].depth, iterations, static_cast<double>(spent) / static_cast<double>(iterations),
                            loops[loop].header});
  }
  std::ranges::reverse(report.loops);
}

KernelReport StallProfile::Report(const Function& function, const Loops& loops, const RunSummary& summary) const {
  KernelReport report;
  report.path = program_.path();
  report.name = function.name;
  report.target = program_.target.gpu->name;
  report.waves = summary.waves;
  report.simds = summary.simds;
  report.cycles = summary.cycles;
  report.wave_cycles = summary.wave_cycles;
  report.assumptions = summary.assumptions;
  report.stopped = summary.stopped;
  report.met_unchecked = summary.met_unchecked;
  AddLines(report);
  AddLoops(loops, report);
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe)
    report.pipes.emplace_back(PipeName(static_cast<Pipe>(pipe)), summary.utilisation[pipe]);
  AddStale(report);
  report.bottleneck = Bottleneck(report);
  report.occupancy = summary.occupancy;
  report.launch = summary.launch;
  if (report.launch) report.bottleneck = LaunchBottleneck(*report.launch, report.bottleneck);
  for (const RunWarning& warning : summary.warnings) {
    // A macro's line is named once.
    const Place place = PlaceOf(program_, warning.instruction);
    const bool is_named = std::ranges::count(report.warnings, place, &WarningReport::place) > 0;
    if (!is_named) report.warnings.push_back({place, warning.message});
  }
  return report;
}

}  // namespace wavecnt::inline reports
