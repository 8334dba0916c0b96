#include "verifier/cures/meeting_places.h"

#include <algorithm>
#include <utility>

#include "analysis/graph.h"
#include "verifier/cures/way_cuts.h"

namespace wavecnt::inline verifier {
namespace {

// For each block, whether such an instruction can run from its start on.
template <typename Wanted>
std::vector<bool> CanLeadTo(const PointGraph& graph, const Wanted& wanted) {
  const std::vector<Block>& blocks = graph.blocks();
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<bool> leads(blocks.size());
  std::vector<uint32_t> work;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    uint32_t at = blocks[block].begin;
    while (at < blocks[block].end && !wanted(graph.program().op(at))) ++at;
    if (at < blocks[block].end) work.push_back(block);
  }
  while (!work.empty()) {
    const uint32_t block = work.back();
    work.pop_back();
    if (!leads[block]) work.insert(work.end(), predecessors[block].begin(), predecessors[block].end());
    leads[block] = true;
  }
  return leads;
}

}  // namespace

MeetingPlaces::MeetingPlaces(const PointGraph& graph)
    : graph_(graph), agreement_(FindWaveAgreement(graph)), copies_(graph), standings_(graph.blocks().size()) {
  FindWhatIsAhead();
  for (uint32_t block = 0; block < graph.blocks().size(); ++block) {
    const auto is_way_out = [&](Edge edge) { return !is_lds_ahead_[edge.block]; };
    if (!agreement_.may_part[block] || std::ranges::none_of(graph.blocks()[block].successors, is_way_out)) continue;
    agreement_.may_part[block] = !OnlyLetsWavesLeave(block, ArmsOf(graph, block, agreement_.joins[block]));
  }
  // A fork within the ways of another fork has been handled with that one.
  for (uint32_t block = 0; block < graph.blocks().size(); ++block) {
    if (agreement_.may_part[block] && standings_[block].company == Company::kAll) AddFork(block);
  }
}

void MeetingPlaces::FindWhatIsAhead() {
  is_lds_ahead_ = CanLeadTo(graph_, [](const Operation& op) { return AccessesLds(op) || op.ArrivesAtBarrier(); });
  is_store_ahead_ =
      CanLeadTo(graph_, [](const Operation& op) { return op.traits.HasAny({Trait::kStore, Trait::kAtomic}); });
}

// A barrier does not wait for a wave that has ended. That is counted on where the author does so already, or sends
// whole waves away. A guard on EXEC, as `if (i < n)` gives, says nothing of the kind.
bool MeetingPlaces::OnlyLetsWavesLeave(uint32_t fork, const BranchArms& arms) const {
  const Block& block = graph_.blocks()[fork];
  if (std::ranges::count_if(block.successors, [&](Edge edge) { return is_lds_ahead_[edge.block]; }) > 1) return false;
  if (arms.has_barrier) return true;
  return !BranchesOnExec(graph_.program().op(block.end - 1)) && std::ranges::all_of(block.successors, [&](Edge edge) {
    return is_lds_ahead_[edge.block] || !is_store_ahead_[edge.block];
  });
}

void MeetingPlaces::Mark(uint32_t block, Standing standing) {
  if (standing.company > standings_[block].company) standings_[block] = standing;
}

void MeetingPlaces::AddSkippable(const std::vector<uint32_t>& blocks, uint32_t branch) {
  for (const uint32_t block : blocks) {
    for (CodePoint point = graph_.First(block); point < graph_.End(block); ++point) {
      if (graph_.OperationAt(point)->ArrivesAtBarrier()) skippable_.emplace_back(point, branch);
    }
  }
}

void MeetingPlaces::AddFork(uint32_t fork) {
  const uint32_t branch = graph_.blocks()[fork].end - 1;
  const BranchArms arms = ArmsOf(graph_, fork, agreement_.joins[fork]);
  if (BranchesOnExec(graph_.program().op(branch)) || std::ranges::binary_search(arms.blocks, fork)) {
    for (const uint32_t block : arms.blocks) Mark(block, {Company::kSome, branch, fork});
    if (arms.has_barrier && !CountBarriers(graph_, agreement_, fork)) AddSkippable(arms.blocks, branch);
    return;
  }
  PairedWays ways = PairWays(graph_, agreement_, is_lds_ahead_, fork);
  for (const uint32_t block : arms.blocks)
    Mark(block, {ways.skipped.contains(block) ? Company::kSome : Company::kCopies, branch, fork});
  for (CopyStage& stage : ways.stages) copies_.Add(std::move(stage));
  if (ways.unpaired.empty()) return;
  const std::vector<bool> is_unpaired = graph_.Reach(ways.unpaired);
  for (uint32_t block = 0; block < graph_.blocks().size(); ++block) {
    if (is_unpaired[graph_.End(block)]) Mark(block, {Company::kUnpaired, branch, fork});
  }
  // Where one way has no barrier at all, it is plain which are skipped.
  const auto stops = [&](CodePoint point) {
    const Operation* op = graph_.OperationAt(point);
    return op != nullptr && op->ArrivesAtBarrier();
  };
  const uint32_t join = agreement_.joins[fork];
  if (join != kNowhere && graph_.Reach(std::vector{graph_.End(fork)}, stops)[graph_.First(join)])
    AddSkippable(arms.blocks, branch);
}

bool MeetingPlaces::IsPlace(CodePoint point) const {
  if (StandingOf(point).company > Company::kCopies || StateAt(point).has_signalled) return false;
  const Instruction& beside = graph_.program().instructions[graph_.InstructionOf(point)];
  if (beside.is_fill || beside.inside_data || beside.makes_address) return false;
  return !graph_.IsEnd(point) || (beside.op->flow == Flow::kNext && !beside.is_data);
}

// A barrier before a macro's first line is written after the line before the macro, if that is possible.
BarrierPlace MeetingPlaces::PlaceOf(CodePoint point) const {
  const uint32_t at = graph_.InstructionOf(point);
  if (graph_.IsEnd(point) || point == graph_.First(graph_.BlockOf(point))) return {at, graph_.IsEnd(point)};
  const Instruction& before = graph_.program().instructions[at - 1];
  const bool enters_macro = graph_.program().instructions[at].location.expansion != 0 && before.location.expansion == 0;
  const bool can_follow = !before.is_data && !before.is_fill && !before.op->Is(Special::kClause);
  return enters_macro && can_follow ? BarrierPlace{at - 1, true} : BarrierPlace{at, false};
}

std::vector<CodePoint> MeetingPlaces::PointsOf(BarrierPlace place) const {
  const std::vector<Instruction>& instructions = graph_.program().instructions;
  const SourceLocation own = instructions[place.instruction].location;
  std::vector<CodePoint> points = own.expansion == 0 ? graph_.PointsBefore(place.instruction) : Leg();
  for (CodePoint point = 0; own.expansion != 0 && point < graph_.size(); ++point) {
    const SourceLocation other = instructions[graph_.InstructionOf(point)].location;
    if (!graph_.IsEnd(point) && other.expansion != 0 && other.file == own.file && other.offset == own.offset)
      points.push_back(point);
  }
  for (CodePoint& point : points) point += place.is_after ? 1 : 0;
  return points;
}

std::optional<std::set<BarrierPlace>> MeetingPlaces::WithPartners(CodePoint point) const {
  std::set<BarrierPlace> places;
  std::set<CodePoint> chosen;
  std::vector<CodePoint> lonely;
  const auto choose = [&](CodePoint next) {
    if (chosen.contains(next)) return;
    const BarrierPlace place = PlaceOf(next);
    places.insert(place);
    for (const CodePoint each : PointsOf(place)) {
      if (chosen.insert(each).second) lonely.push_back(each);
    }
  };
  const auto is_place = [&](CodePoint other) { return IsPlace(other); };
  for (choose(point); !lonely.empty();) {
    const CodePoint next = lonely.back();
    lonely.pop_back();
    if (!IsPlace(next)) return std::nullopt;
    std::ranges::for_each(copies_.PartnersOf(next, chosen, is_place), choose);
  }
  return copies_.AreBalanced(chosen) ? std::optional(std::move(places)) : std::nullopt;
}

std::optional<std::set<BarrierPlace>> MeetingPlaces::AcrossWays(CodePoint from, CodePoint to) const {
  if (StandingOf(to).company != Company::kSome) return std::nullopt;
  std::set<BarrierPlace> places;
  for (const CodePoint point : CutAcrossWays(graph_, agreement_, StandingOf(to).fork, from, to))
    places.insert(PlaceOf(point));
  return !places.empty() && AllMeetAt(places) ? std::optional(std::move(places)) : std::nullopt;
}

bool MeetingPlaces::AllMeetAt(const std::set<BarrierPlace>& places) const {
  std::set<CodePoint> chosen;
  for (const BarrierPlace place : places) {
    for (const CodePoint point : PointsOf(place)) chosen.insert(point);
  }
  const auto is_met = [&](CodePoint point) {
    const Standing& standing = StandingOf(point);
    return IsPlace(point) || (standing.company == Company::kSome && !StateAt(point).has_signalled &&
                              CountBarriers(graph_, agreement_, standing.fork, chosen).has_value());
  };
  return std::ranges::all_of(chosen, is_met) && copies_.AreBalanced(chosen);
}

}  // namespace wavecnt::inline verifier
