#include "reports/stall_profile.h"

#include <bit>
#include <numeric>

#include "kernel/wording.h"
#include "reports/headline.h"
#include "reports/scratch_use.h"

namespace wavecnt::inline reports {
namespace {

void KeepWorse(BankCollision& kept, BankCollision other) {
  if (std::popcount(other.lanes) > std::popcount(kept.lanes)) kept = other;
}

}  // namespace

StallProfile::Totals& StallProfile::MakeRecent(uint32_t instruction) {
  Totals& totals = totals_[instruction];
  recent_[instruction % recent_.size()] = {instruction, &totals};
  return totals;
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

InstructionCosts StallProfile::Costs() const {
  InstructionCosts costs;
  for (const auto& [at, totals] : totals_) {
    InstructionCost& cost = costs[at];
    cost.issuing = totals.issue_cycles;
    cost.stalled = std::accumulate(totals.stalls.begin(), totals.stalls.end(), Cycle{0});
    cost.conflicts = totals.conflict_cycles;
    for (const auto& [awaited, cycles] : totals.awaited) costs[awaited].awaited += cycles;
  }
  return costs;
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
  const ScratchUse scratch(program_, function);
  for (const auto& [at, cost] : Costs()) report.scratch_cycles += scratch.Has(program_.op(at)) ? cost.total() : 0;
  report.occupancy = summary.occupancy;
  report.launch = summary.launch;
  report.bottleneck = Headline(report);
  for (const RunWarning& warning : summary.warnings) {
    // A macro's line is named once.
    const Place place = PlaceOf(program_, warning.instruction);
    const bool is_named = std::ranges::count(report.warnings, place, &WarningReport::place) > 0;
    if (!is_named) report.warnings.push_back({place, warning.message});
  }
  return report;
}

}  // namespace wavecnt::inline reports
