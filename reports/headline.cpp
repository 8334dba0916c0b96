#include "reports/headline.h"

#include <fmt/core.h>

#include <cmath>

namespace wavecnt::inline reports {
namespace {

constexpr double kLargeShare = 0.3;
constexpr double kLeastLeadingGain = 0.15;

// A pipe that is this busy leaves little for better waits to win.
constexpr double kSaturated = 0.75;

std::string UnitBottleneck(const KernelReport& report) {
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

// Each sentence, by the share of the time that its cause takes.
using HeadlineCauses = std::multimap<double, std::string, std::greater<>>;

// The share of the time that a last round which is not full wastes. A simulated trial is preferred to the count of
// empty places, which overstates it: that round's workgroups have more of the device to themselves.
double LostInTail(const KernelReport& report, const LaunchSummary& launch) {
  for (const std::vector<AdviceReport>* tried : {&report.advice, &report.futile_changes}) {
    const auto tail = std::ranges::find(*tried, AdviceKind::kTail, &AdviceReport::kind);
    if (tail != tried->end()) return tail->gain_percent / 100;
  }
  const double last = launch.rounds - std::floor(launch.rounds);
  if (launch.imbalance || launch.rounds <= 1 || last == 0 || last > 0.5) return 0;
  const double device_busy = std::max(report.pipes[Index(Pipe::kMall)].second, report.pipes[Index(Pipe::kDram)].second);
  return std::min((1 - last) / std::ceil(launch.rounds), 1 - device_busy);
}

void AddLaunchCauses(const KernelReport& report, const LaunchSummary& launch, HeadlineCauses& causes) {
  if (const double share = launch.overhead_microseconds / launch.microseconds; share >= kLargeShare)
    causes.emplace(share, fmt::format("Starting and ending the launch takes {:.0f}% of its time.", 100 * share));
  if (launch.workgroups < launch.units) {
    const double idle = 1 - static_cast<double>(launch.workgroups) / static_cast<double>(launch.units);
    causes.emplace(idle * (1 - launch.overhead_microseconds / launch.microseconds),
                   fmt::format("Only {} of {} units get a workgroup.", launch.workgroups, launch.units));
    if (!launch.imbalance) return;
  }
  const double lost = LostInTail(report, launch);
  if (lost >= kLeastLeadingGain) causes.emplace(lost, TailSentence(launch));
}

// Empty for those that have a sentence of their own.
std::string_view CauseBehind(AdviceKind kind) {
  switch (kind) {
    case AdviceKind::kOccupancy:
      return "Too few waves are resident, which costs";
    case AdviceKind::kBankConflict:
      return "LDS bank conflicts cost";
    case AdviceKind::kAlignment:
      return "Unaligned accesses to LDS cost";
    case AdviceKind::kCoalescing:
      return "Accesses that use part of each cache line cost";
    case AdviceKind::kWaits:
      return "Waits that are stricter than they need be cost";
    case AdviceKind::kFence:
      return "Needless fences cost";
    case AdviceKind::kSpills:
    case AdviceKind::kTail:
      break;
  }
  return "";
}

void AddCodeCauses(const KernelReport& report, HeadlineCauses& causes) {
  const double on_scratch = Percent(report.scratch_cycles, report) / 100;
  const AdviceReport* best = report.advice.empty() ? nullptr : &report.advice.front();
  const double gain = best == nullptr ? 0 : best->gain_percent / 100;
  const double spills_gain = best != nullptr && best->kind == AdviceKind::kSpills ? gain : 0;
  if (on_scratch >= kLargeShare || spills_gain >= kLeastLeadingGain) {
    causes.emplace(std::max(on_scratch, spills_gain),
                   fmt::format("Waves spend {:.0f}% of their time on scratch memory.", 100 * on_scratch));
  }
  if (gain >= kLeastLeadingGain && !CauseBehind(best->kind).empty())
    causes.emplace(gain, fmt::format("{} {:.0f}% of the time.", CauseBehind(best->kind), 100 * gain));
}

}  // namespace

std::string TailSentence(const LaunchSummary& launch) {
  if (launch.imbalance)
    return fmt::format("The longest workgroup has {:.1f} times the work of the mean one.",
                       launch.imbalance->longest_over_mean);
  if (launch.rounds <= 1)
    return fmt::format("{} of {} units get a workgroup more than the others.", launch.workgroups % launch.units,
                       launch.units);
  return fmt::format("The last of {:.0f} rounds is only {:.0f}% full.", std::ceil(launch.rounds),
                     100 * (launch.rounds - std::floor(launch.rounds)));
}

std::string Headline(const KernelReport& report) {
  HeadlineCauses causes;
  if (report.launch) AddLaunchCauses(report, *report.launch, causes);
  AddCodeCauses(report, causes);
  std::string text;
  for (const auto& [share, sentence] : causes) text += sentence + " ";
  return text + UnitBottleneck(report);
}

}  // namespace wavecnt::inline reports
