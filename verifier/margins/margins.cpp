#include "verifier/margins/margins.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "analysis/call_trees.h"
#include "models/hazards.h"
#include "verifier/margins/quickest_way.h"

namespace wavecnt::inline verifier {
namespace {

bool IsDecidedByTiming(const Finding& finding) {
  if (finding.rule == Rule::kLdsRace) return finding.producer != kNowhere;
  return kWaitRules.Has(finding.rule) || finding.hazard == kExpertResultHazard.name ||
         finding.hazard == kExpertSourceHazard.name;
}

// Reading a model takes longer than the margins of a small file do.
const Timing& SharedTiming(const Gpu& gpu) {
  static std::mutex mutex;
  static std::map<std::string_view, Timing> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(gpu.timing_model)) known[gpu.timing_model] = BuiltInTiming(gpu);
  return known[gpu.timing_model];
}

class MarginFinder {
 public:
  MarginFinder(const Program& program, const Function& graph)
      : program_(program), timing_(SharedTiming(*program.target.gpu)), ways_(program, graph, timing_) {}

  bool Sees(const Finding& finding) const {
    return ways_.Contains(finding.instruction) && (finding.producer == kNowhere || ways_.Contains(finding.producer));
  }

  std::optional<int64_t> MarginOf(const Finding& finding) {
    const Operation& producer = finding.producer == kNowhere ? callers_ : program_.op(finding.producer);
    std::optional<int64_t> least;
    for (const Event event : EventsAtFault(finding)) {
      const std::optional<int64_t> apart =
          finding.rule == Rule::kLdsRace ? BetweenWaves(finding, event) : ToConsumer(finding, event, ClosedBy::kWait);
      if (!apart) continue;
      const int64_t margin = *apart + UntilAccess(finding) - UsualLatency(timing_, producer, event);
      least = std::min(least.value_or(margin), margin);
    }
    return least;
  }

 private:
  // A replay follows a page fault however long ago the access was issued, so a translation has no margin.
  Events EventsAtFault(const Finding& finding) const {
    const bool is_callers = finding.producer == kNowhere;
    Events events = is_callers ? ways_.queues().CallerEvents() : program_.op(finding.producer).events;
    events = events - kTranslationEvents;
    if (finding.rule == Rule::kLdsRace || finding.rule == Rule::kBarrierWait) {
      if (events.Has(Event::kFlatLds)) return {Event::kFlatLds};
      return events - kSourceEvents - kAluEvents;
    }
    const AddWait* cure = finding.edits.empty() ? nullptr : finding.edits.front().As<AddWait>();
    if (cure == nullptr) return events - kSourceEvents - kAluEvents;
    Events awaited;
    for (const Event event : events) {
      if (cure->waits.counters().Has(ways_.queues()[event].counter)) awaited.Add(event);
    }
    return awaited;
  }

  // A load that only overwrites the register, or the bytes of LDS, does so when its own data returns.
  int64_t UntilAccess(const Finding& finding) const {
    const Operation& consumer = program_.op(finding.instruction);
    const Events results = consumer.events - kSourceEvents - kAluEvents;
    const bool overwrites = finding.registers.empty()
                                ? finding.rule == Rule::kLdsRace && consumer.Has(Trait::kLoadsToLds)
                                : !consumer.Reads(finding.registers);
    return overwrites && !results.empty() ? LeastLatency(timing_, consumer, *results.begin()) : 0;
  }

  std::optional<int64_t> ToConsumer(const Finding& finding, Event event, ClosedBy closed_by) const {
    return ways_.Cycles({finding.producer, event, closed_by, [&](uint32_t at) { return at == finding.instruction; }});
  }

  // Waves that keep in step are as far apart at the two accesses as one wave would be.
  std::optional<int64_t> BetweenWaves(const Finding& race, Event event) {
    if (race.producer == race.instruction) return 0;
    if (const std::optional<int64_t> apart = ToConsumer(race, event, ClosedBy::kWaitAndBarrier)) return apart;
    // The waves run different code, and only the barriers line them up.
    const std::optional<int64_t> earlier = ways_.CyclesSinceBarrier(race.producer);
    const std::optional<int64_t> later = ways_.CyclesSinceBarrier(race.instruction);
    if (!earlier || !later) return std::nullopt;
    const auto is_barrier = [&](uint32_t at) { return program_.op(at).ArrivesAtBarrier(); };
    const std::optional<int64_t> left_in_flight = ways_.Cycles({race.producer, event, ClosedBy::kWait, is_barrier});
    return left_in_flight ? *left_in_flight + *later : std::abs(*later - *earlier);
  }

  const Program& program_;
  const Timing& timing_;
  WayFinder ways_;
  Operation callers_;  // Stands for what a caller has left in flight.
};

// Returns the findings that lie partly outside the graph.
std::vector<Finding*> AddMarginsIn(const Program& program, const Function& graph,
                                   const std::vector<Finding*>& findings) {
  MarginFinder finder(program, graph);
  std::vector<Finding*> unseen;
  for (Finding* finding : findings) {
    if (finder.Sees(*finding)) {
      finding->margin_cycles = finder.MarginOf(*finding);
    } else {
      unseen.push_back(finding);
    }
  }
  return unseen;
}

}  // namespace

void AddMargins(ProgramAnalyses& analyses, std::span<Finding> findings, uint32_t kernel) {
  const Program& program = analyses.program();
  std::map<uint32_t, std::vector<Finding*>> by_function;
  for (Finding& finding : findings) {
    if (IsDecidedByTiming(finding)) by_function[kernel == kNowhere ? finding.function : kernel].push_back(&finding);
  }
  for (const auto& [function, own] : by_function) {
    const std::vector<Finding*> unseen = AddMarginsIn(program, analyses.Of(function).RunnablePaths(), own);
    if (unseen.empty()) continue;
    const Function& whole = program.functions[function];
    AddMarginsIn(program, WithCallees(program, whole).value_or(whole), unseen);
  }
}

}  // namespace wavecnt::inline verifier
