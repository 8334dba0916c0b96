#include "verifier/cures/race_cures.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/call_trees.h"
#include "kernel/wording.h"
#include "models/barriers.h"
#include "verifier/races/ordering.h"

namespace wavecnt::inline verifier {
namespace {

constexpr size_t kMostPlacesTried = 64;

// Nothing for an access that is complete once it has issued.
std::optional<Event> EventOfAccess(const Program& program, uint32_t access) {
  const Touch touch = TouchOf(program.op(access), access);
  return touch.is_instant || touch.queue >= kAccessEvents.size() ? std::nullopt
                                                                 : std::optional(kAccessEvents[touch.queue]);
}

// At each point, the loosest wait that retires all that these points have issued. Waits::kNone where none is needed.
std::vector<int> LoosestWaits(const PointGraph& graph, const Queue& queue, std::span<const CodePoint> issuers) {
  std::vector<int> younger(graph.size(), Waits::kNone);
  std::vector<CodePoint> work;
  const auto lower = [&](CodePoint point, int count) {
    if (count >= younger[point]) return;
    younger[point] = count;
    work.push_back(point);
  };
  for (const CodePoint issuer : issuers) lower(issuer + 1, 0);
  while (!work.empty()) {
    const CodePoint point = work.back();
    work.pop_back();
    int count = younger[point];
    if (const Operation* op = graph.OperationAt(point)) {
      if (op->waits[queue.counter] <= count) continue;
      if (queue.in_order_with.HasAny(op->events)) count = std::min(count + 1, queue.capacity - 1);
    }
    graph.ForEachNext(point, [&](CodePoint next) { lower(next, count); });
  }
  return younger;
}

}  // namespace

const PointGraph& RaceCures::Graph() {
  if (graph_) return *graph_;
  with_callees_ = WithCallees(program_, kernel_);
  return graph_.emplace(program_, with_callees_ ? *with_callees_ : kernel_);
}

const MeetingPlaces& RaceCures::Places() { return places_ ? *places_ : places_.emplace(Graph()); }

std::vector<CodePoint> RaceCures::WithTwins(uint32_t instruction) {
  std::vector<CodePoint> points = Graph().PointsBefore(instruction);
  for (const CodePoint point : std::vector(points)) {
    for (const CodePoint twin : Places().copies().TwinsOf(point)) points.push_back(twin);
  }
  return points;
}

// The wait of a split barrier orders only what came before its signal.
PointGraph::Stops RaceCures::BarriersAfter(CodePoint from) {
  const PointGraph& graph = Graph();
  const auto is = [&graph](CodePoint point, EnumSet<Special> specials) {
    const Operation* op = graph.OperationAt(point);
    return op != nullptr && specials.Has(op->special);
  };
  std::vector<bool> is_signalled_before;
  if (Places().StateAt(from).has_signalled) {
    is_signalled_before = graph.Reach(std::vector{from}, [&](CodePoint point) {
      return is(point, {Special::kBarrierSignal, Special::kBarrierWait});
    });
  }
  return [is, is_open = std::move(is_signalled_before)](CodePoint point) {
    return is(point, {Special::kBarrier, Special::kBarrierWait}) && (is_open.empty() || !is_open[point]);
  };
}

// The passages from one access to the other that have no barrier on the way.
std::vector<RaceCures::Passage> RaceCures::Passages(uint32_t earlier, uint32_t later) {
  constexpr size_t kMostCalls = 64;
  std::vector<Passage> passages;
  const std::vector<CodePoint> ends = Graph().PointsBefore(later);
  if (ends.size() > kMostCalls) return {};
  for (const CodePoint from : WithTwins(earlier)) {
    const PointGraph::Stops stops = BarriersAfter(from + 1);
    for (const CodePoint to : ends) {
      std::vector<CodePoint> gates = Graph().Gates(from + 1, to, stops);
      if (!gates.empty()) passages.push_back({from, to, std::move(gates)});
    }
  }
  return passages;
}

// A search may have run one wave further than another, so the graph has the last word on which access is the earlier.
std::vector<RaceCures::Passage> RaceCures::PassagesInOrder(const UnorderedAccesses& race) {
  if (race.earlier == race.later && race.iterations.value_or(0) == 0) return {};
  std::vector<Passage> passages = Passages(race.earlier, race.later);
  if (passages.empty()) return Passages(race.later, race.earlier);
  const auto is_reversed = [&](const Passage& passage) {
    if (!race.iterations || Graph().LoopOf(passage.from) != Graph().LoopOf(passage.to)) return false;
    return Graph().DepthOf(passage.to) == 1 &&
           (*race.iterations == 0 ? passage.to < passage.from : *race.iterations < 0);
  };
  if (!std::ranges::all_of(passages, is_reversed)) return passages;
  std::vector<Passage> reversed = Passages(race.later, race.earlier);
  return reversed.empty() ? passages : reversed;
}

// Those of the paths that go round the loop which holds both accesses.
std::vector<CodePoint> RaceCures::GatesOfNextIteration(const Passage& passage) {
  const uint32_t loop = Graph().LoopOf(passage.to);
  if (loop == kNowhere || loop != Graph().LoopOf(passage.from)) return {};
  const PointGraph::Stops stops = BarriersAfter(passage.from + 1);
  std::vector<CodePoint> gates = Graph().Gates(passage.from + 1, Graph().First(loop), stops);
  if (gates.empty()) return {};
  for (const CodePoint gate : Graph().Gates(Graph().First(loop), passage.to, stops)) gates.push_back(gate);
  return gates;
}

// The places for a barrier and its partners, at the best of these gates. Among equally good gates the first wins.
std::optional<std::set<BarrierPlace>> RaceCures::Choose(std::vector<CodePoint> gates) {
  const MeetingPlaces& places = Places();
  const PointGraph& graph = Graph();
  std::erase_if(gates, [&](CodePoint gate) { return !places.IsPlace(gate); });
  // Compilers leave their barriers where every lane is active.
  std::ranges::stable_sort(gates, {}, [&](CodePoint gate) {
    const bool is_in_macro = program_.instructions[places.PlaceOf(gate).instruction].location.expansion != 0;
    return std::tuple(graph.DepthOf(gate), places.StateAt(gate).is_masked, is_in_macro);
  });
  // Neighbours mostly fail alike, so the trials are spread.
  const size_t stride = gates.size() / kMostPlacesTried + 1;
  for (size_t index = 0; index < gates.size(); index += stride) {
    if (std::optional<std::set<BarrierPlace>> all = places.WithPartners(gates[index])) return all;
  }
  return std::nullopt;
}

// In a loop, the younger direct loads are a pipeline, which must be left to run.
Waits RaceCures::WaitsFor(std::span<const uint32_t> producers, std::span<const CodePoint> points) {
  const QueueModel queues(program_.target, kernel_.memory_ordered());
  Waits waits;
  for (const Event event : kAccessEvents) {
    std::vector<CodePoint> issuers;
    for (const uint32_t producer : producers) {
      if (EventOfAccess(program_, producer) != event) continue;
      for (const CodePoint point : WithTwins(producer)) issuers.push_back(point);
    }
    if (issuers.empty()) continue;
    const Queue& queue = queues[event];
    const bool is_in_loop = std::ranges::any_of(points, [&](CodePoint point) { return Graph().DepthOf(point) > 0; });
    if (!is_in_loop && queue.counter != Counter::kDs) {
      waits.Require(queue.counter, 0);
      continue;
    }
    const std::vector<int> loosest = LoosestWaits(Graph(), queue, issuers);
    for (const CodePoint point : points) {
      if (loosest[point] != Waits::kNone)
        waits.Require(queue.counter, queue.counter == Counter::kDs ? 0 : loosest[point]);
    }
  }
  return waits;
}

std::vector<Edit> RaceCures::BarriersAt(const std::set<BarrierPlace>& places, std::span<const uint32_t> producers) {
  std::vector<uint32_t> direct;
  std::ranges::copy_if(producers, std::back_inserter(direct),
                       [&](uint32_t producer) { return IsDirect(program_.op(producer)); });
  std::vector<Edit> barriers;
  for (const BarrierPlace place : places) {
    const std::vector<CodePoint> points = Places().PointsOf(place);
    Waits waits = WaitsFor(direct, points);
    if (std::ranges::any_of(points, [&](CodePoint point) { return Places().StateAt(point).is_lds_busy; }))
      waits.Require(Counter::kDs, 0);
    if (!CanFaultAtBarrier(program_.target)) waits.Require(Counter::kLoad, 0);
    barriers.push_back({place.instruction, AddBarrier{waits, place.is_after}});
  }
  return barriers;
}

// With no passage, each path has a barrier, and so the waves must have met at different ones.
std::optional<BarrierAdvice> RaceCures::BlameSkipping(const UnorderedAccesses& race, bool has_passage) {
  const auto& skippable = Places().skippable();
  if (skippable.empty()) return std::nullopt;
  const std::vector<CodePoint> starts = Graph().PointsBefore(race.earlier);
  const std::vector<CodePoint> ends = Graph().PointsBefore(race.later);
  const auto has_any = [](const std::vector<bool>& reached, const std::vector<CodePoint>& points) {
    return std::ranges::any_of(points, [&](CodePoint point) { return reached[point]; });
  };
  const std::vector<bool> follows = Graph().Reach(starts, has_passage ? BarriersAfter(starts.front()) : nullptr);
  for (const bool must_follow : {true, false}) {
    for (const auto& [barrier, branch] : skippable) {
      if (must_follow ? !follows[barrier] : has_passage) continue;
      const std::vector<bool> reached = Graph().Reach(std::vector{barrier});
      if (!has_any(reached, ends) && (must_follow || !has_any(reached, starts))) continue;
      return BarrierAdvice{
          .text = fmt::format("some waves skip the barrier at {}, by the branch at {}, and all must reach it",
                              PlaceName(program_, Graph().InstructionOf(barrier)), PlaceName(program_, branch)),
          .blames_skipping = true};
    }
  }
  return std::nullopt;
}

std::string RaceCures::WhyNoPlace(const UnorderedAccesses& race, bool has_passage) {
  using enum MeetingPlaces::Company;
  MeetingPlaces::Standing worst;
  for (const uint32_t access : {race.earlier, race.later}) {
    for (const CodePoint point : Graph().PointsBefore(access)) {
      if (Places().StandingOf(point).company > worst.company) worst = Places().StandingOf(point);
    }
  }
  if (race.earlier == race.later && !has_passage) return "each wave needs bytes of its own";
  if (worst.company == kAll) return "no place for one is known that all waves pass between the two";
  const std::string branch = PlaceName(program_, worst.branch);
  if (worst.company == kUnpaired)
    return fmt::format("no place for one is known, since the barriers after the branch at {} cannot be paired", branch);
  if (!has_passage)
    return fmt::format("none is proposed, since waves part at {} and nothing shows which is meant to go first", branch);
  return fmt::format("no place between them is passed by all waves, since they may part at {}", branch);
}

BarrierAdvice RaceCures::OfMissingBarrier(const UnorderedAccesses& race) {
  if (Graph().PointsBefore(race.earlier).empty() || Graph().PointsBefore(race.later).empty())
    return {.text = "no place for one is known, since not all of the code between can be followed"};
  const std::vector<Passage> passages = PassagesInOrder(race);
  if (std::optional<BarrierAdvice> advice = BlameSkipping(race, !passages.empty())) return std::move(*advice);
  std::set<BarrierPlace> places;
  std::set<CodePoint> cut;
  const Passage* named = nullptr;
  for (const Passage& passage : passages) {
    if (std::ranges::any_of(passage.gates, [&](CodePoint gate) { return cut.contains(gate); })) continue;
    std::optional<std::set<BarrierPlace>> own = Choose({passage.gates.rbegin(), passage.gates.rend()});
    if (!own) own = Places().AcrossWays(passage.from, passage.to);
    if (!own && race.iterations.value_or(0) != 0) {
      const std::vector<CodePoint> gates = GatesOfNextIteration(passage);
      own = Choose({gates.rbegin(), gates.rend()});
    }
    if (!own) return {.text = WhyNoPlace(race, true)};
    for (const BarrierPlace place : *own) {
      places.insert(place);
      for (const CodePoint point : Places().PointsOf(place)) cut.insert(point);
    }
    if (named == nullptr) named = &passage;
  }
  if (named == nullptr) return {.text = WhyNoPlace(race, false)};
  std::vector<uint32_t> producers = race.producers;
  producers.push_back(Graph().InstructionOf(named->from));
  const bool has_partners = std::ranges::any_of(
      cut, [&](CodePoint point) { return Places().StandingOf(point).company != MeetingPlaces::Company::kAll; });
  return {BarriersAt(places, producers),
          fmt::format("one belongs after {} and before {}{}", PlaceName(program_, Graph().InstructionOf(named->from)),
                      PlaceName(program_, Graph().InstructionOf(named->to)),
                      has_partners ? ", with a partner in the code that the other waves run" : "")};
}

std::vector<Edit> RaceCures::AfterLoop(uint32_t earlier, uint32_t barrier, uint32_t later) {
  const std::vector<CodePoint> signals = Graph().PointsBefore(barrier);
  const std::vector<CodePoint> ends = Graph().PointsBefore(later);
  if (signals.size() != 1 || ends.size() != 1 || !IsDirect(program_.op(earlier))) return {};
  const int depth = Graph().DepthOf(signals.front());
  if (depth == 0 || Graph().LoopOf(signals.front()) == Graph().LoopOf(ends.front())) return {};
  for (const CodePoint signal : WithTwins(barrier)) {
    std::vector<CodePoint> gates = Graph().Gates(signal + 1, ends.front(), BarriersAfter(signal + 1));
    std::erase_if(gates, [&](CodePoint gate) { return Graph().DepthOf(gate) >= depth; });
    // The first place serves all that comes after the loop.
    const std::optional<std::set<BarrierPlace>> places = Choose(std::move(gates));
    if (!places) continue;
    std::vector<Edit> barriers = BarriersAt(*places, {});
    const QueueModel queues(program_.target, kernel_.memory_ordered());
    for (Edit& edit : barriers) {
      std::get<AddBarrier>(edit.change)
          .waits.Require(queues[EventOfAccess(program_, earlier).value_or(Event::kLoad)].counter, 0);
    }
    return barriers;
  }
  return {};
}

Edit RaceCures::WaitBefore(uint32_t at, uint32_t earlier) {
  return {at, AddWait{WaitsFor(std::vector{earlier}, Graph().PointsBefore(at)), true}, EarliestAfter(earlier, at)};
}

std::vector<Edit> RaceCures::WaitsAtLastBarriers(uint32_t earlier, uint32_t later) {
  const PointGraph& graph = Graph();
  const auto signals = [&](CodePoint point) {
    return !graph.IsEnd(point) && graph.OperationAt(point)->ArrivesAtBarrier();
  };
  const std::vector<bool> follows = graph.Reach(graph.PointsBefore(earlier));
  const std::vector<CodePoint> ends = graph.PointsBefore(later);
  std::vector<Edit> waits;
  for (CodePoint point = 0; point < graph.size(); ++point) {
    if (!follows[point] || !signals(point)) continue;
    std::vector<CodePoint> starts = Places().copies().TwinsOf(point);
    starts.push_back(point);
    for (CodePoint& start : starts) ++start;
    const std::vector<bool> reached = graph.Reach(starts, signals);
    if (std::ranges::none_of(ends, [&](CodePoint end) { return reached[end]; })) continue;
    Edit wait = WaitBefore(graph.InstructionOf(point), earlier);
    if (!wait.As<AddWait>()->waits.empty() && std::ranges::count(waits, wait) == 0) waits.push_back(std::move(wait));
  }
  return waits;
}

bool RaceCures::AllMeetAt(std::span<const Edit> barriers) {
  std::set<BarrierPlace> places;
  for (const Edit& edit : barriers) places.insert({edit.instruction, edit.As<AddBarrier>()->is_after});
  return Places().AllMeetAt(places);
}

void AdviseOnRace(const Program& program, const Function& kernel, RaceLack lack, Finding& finding) {
  if (finding.producer == kNowhere) return;
  RaceCures cures(program, kernel);
  if (lack == RaceLack::kBarrier) {
    BarrierAdvice advice = cures.OfMissingBarrier({finding.producer, finding.instruction});
    finding.barriers = std::move(advice.barriers);
    finding.message += "; " + advice.text;
  } else if (lack == RaceLack::kOwnWait) {
    Edit wait = cures.WaitBefore(finding.instruction, finding.producer);
    if (!wait.As<AddWait>()->waits.empty()) finding.edits = {std::move(wait)};
  } else {
    finding.edits = cures.WaitsAtLastBarriers(finding.producer, finding.instruction);
    if (!finding.edits.empty())
      finding.barriers = cures.AfterLoop(finding.producer, finding.edits.front().instruction, finding.instruction);
  }
}

bool AllWavesMeet(const Program& program, const Function& kernel, std::span<const Edit> barriers) {
  return RaceCures(program, kernel).AllMeetAt(barriers);
}

}  // namespace wavecnt::inline verifier
