#include "verifier/margins/quickest_way.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "analysis/dataflow.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kMostWayInstructions = 200'000;  // For one search. Most need a few hundred.

bool EndsBarrier(const Operation& op) { return op.Is(Special::kBarrier) || op.Is(Special::kBarrierWait); }

// The least cycles since a barrier, as a problem for Solve.
struct SinceBarrier {
  using State = int64_t;

  static State Entry() { return 0; }
  static bool Join(State& into, State from) { return std::exchange(into, std::min(into, from)) > from; }

  void Transfer(const Block& block, State& cycles) const {
    WaveClock clock = stopped;
    for (uint32_t at = block.begin; at < block.end; ++at) {
      clock.Await(program.op(at));
      clock.Issue(program.instructions[at]);
      if (!EndsBarrier(program.op(at))) continue;
      clock = stopped;
      cycles = 0;
    }
    cycles += clock.now();
  }

  const Program& program;
  WaveClock stopped;
};

}  // namespace

class WayFinder::Search {
 public:
  Search(const WayFinder& finder, const WaySought& sought)
      : finder_(finder), blocks_(finder.graph_.blocks), sought_(sought), queue_(finder.queues_[sought.event]) {}

  std::optional<int64_t> Run() && {
    Way first = {{0}, finder_.graph_.entry(), WaveClock(finder_.timing_, finder_.queues_)};
    if (sought_.from != kNowhere) {
      first.copies = finder_.CopiesOf(sought_.from);
      if (first.copies.empty()) return std::nullopt;
      first.next = sought_.from + 1;
      first.clock.Issue(finder_.program_.instructions[sought_.from], true);
    }
    Walk(first);
    while (!ways_.empty() && steps_ < kMostWayInstructions && ways_.begin()->first < best_.value_or(INT64_MAX)) {
      Way way = std::move(ways_.extract(ways_.begin()).mapped());
      std::erase_if(way.copies, [&](uint32_t copy) { return !seen_.emplace(copy, way.stage, way.younger).second; });
      if (!way.copies.empty()) Walk(way);
    }
    return best_;
  }

 private:
  enum class Stage : uint8_t { kInFlight, kRetired, kSignalled, kClosed };

  struct Way {
    std::vector<uint32_t> copies;  // Of one block.
    uint32_t next;
    WaveClock clock;
    Stage stage = Stage::kInFlight;
    int younger = 0;
  };

  void Retire(Way& way) const {
    way.stage = sought_.closed_by == ClosedBy::kWait ? Stage::kClosed : Stage::kRetired;
    way.younger = 0;
  }

  void Pass(const Instruction& instruction, Way& way) const {
    const Operation& op = *instruction.op;
    if (way.stage == Stage::kInFlight && queue_.in_order_with.HasAny(EventsInMode(op, instruction.mode)) &&
        ++way.younger >= queue_.capacity)
      Retire(way);
    if (way.stage == Stage::kRetired && op.ArrivesAtBarrier()) way.stage = Stage::kSignalled;
    if (way.stage == Stage::kSignalled && EndsBarrier(op)) way.stage = Stage::kClosed;
    way.clock.Issue(instruction);
  }

  void Walk(Way& way) {
    for (uint32_t at = way.next; at < blocks_[way.copies.front()].end; ++at, ++steps_) {
      const Instruction& instruction = finder_.program_.instructions[at];
      if (way.stage == Stage::kInFlight && instruction.op->waits[queue_.counter] <= way.younger) Retire(way);
      if (way.stage == Stage::kClosed) return;
      way.clock.Await(*instruction.op);
      if (sought_.is_goal(at)) {
        best_ = std::min(best_.value_or(INT64_MAX), way.clock.now());
        return;
      }
      Pass(instruction, way);
    }
    Branch(way);
  }

  void Branch(const Way& way) {
    std::map<std::pair<uint32_t, bool>, std::vector<uint32_t>> onwards;
    for (const uint32_t copy : way.copies) {
      for (const Edge edge : blocks_[copy].successors)
        onwards[{blocks_[edge.block].begin, edge.taken}].push_back(edge.block);
    }
    for (auto& [where, copies] : onwards) {
      Way next = {std::move(copies), where.first, way.clock, way.stage, way.younger};
      if (where.second) next.clock.Jump();
      const int64_t start = next.clock.now();
      ways_.emplace(start, std::move(next));
    }
  }

  const WayFinder& finder_;
  const std::vector<Block>& blocks_;
  const WaySought& sought_;
  const Queue& queue_;
  std::multimap<int64_t, Way> ways_;
  absl::flat_hash_set<std::tuple<uint32_t, Stage, int>> seen_;
  std::optional<int64_t> best_;
  int steps_ = 0;
};

WayFinder::WayFinder(const Program& program, const Function& graph, const Timing& timing)
    : program_(program),
      graph_(graph),
      timing_(timing),
      queues_(program.target, graph.memory_ordered()),
      by_address_(graph.blocks.size()) {
  std::iota(by_address_.begin(), by_address_.end(), 0);
  std::ranges::stable_sort(by_address_, {}, [&](uint32_t block) { return graph.blocks[block].begin; });
}

std::vector<uint32_t> WayFinder::CopiesOf(uint32_t instruction) const {
  std::vector<uint32_t> copies;
  auto block = std::ranges::upper_bound(by_address_, instruction, {},
                                        [&](uint32_t index) { return graph_.blocks[index].begin; });
  while (block != by_address_.begin() && graph_.blocks[*std::prev(block)].end > instruction) copies.push_back(*--block);
  return copies;
}

std::optional<int64_t> WayFinder::Cycles(const WaySought& sought) const { return Search(*this, sought).Run(); }

std::optional<int64_t> WayFinder::CyclesSinceBarrier(uint32_t instruction) {
  const SinceBarrier problem = {program_, WaveClock(timing_, queues_)};
  if (since_barrier_.empty()) since_barrier_ = Solve(graph_.blocks, problem);
  const std::vector<uint32_t> copies = CopiesOf(instruction);
  if (copies.empty()) return std::nullopt;
  const uint32_t soonest = std::ranges::min(copies, {}, [&](uint32_t copy) { return since_barrier_[copy]; });
  int64_t cycles = since_barrier_[soonest];
  problem.Transfer({graph_.blocks[soonest].begin, instruction, {}}, cycles);
  return cycles;
}

}  // namespace wavecnt::inline verifier
