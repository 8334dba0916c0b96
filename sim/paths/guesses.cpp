#include "sim/paths/guesses.h"

#include <algorithm>
#include <map>

#include "sim/paths/walked_path.h"

namespace wavecnt::inline sim {
namespace {

constexpr int64_t kNamedWeight = int64_t{1} << 32;
constexpr int kLongestScout = 50'000;
constexpr int kMostTrials = 48;

using Weights = std::map<uint32_t, int64_t>;  // By loop, of the instructions that are in no deeper one.

Weights WeighLoops(const Program& program, const Function& function, const Loops& loops, const Inputs& inputs) {
  Weights weights;
  for (const Block& block : function.blocks) {
    const uint32_t loop = loops.Innermost(block.begin);
    if (loop == kNowhere) continue;
    int64_t& weight = weights.try_emplace(loop, inputs.trips[loop] ? kNamedWeight : 0).first->second;
    for (uint32_t at = block.begin; at < block.end; ++at) weight += 1 + 4 * program.op(at).passes;
  }
  return weights;
}

void GuessByWeight(const Program& program, const Function& function, const Loops& loops, const Weights& weights,
                   Inputs& inputs) {
  // By block, the most that lies ahead: on any way, and on those that stay in a loop. A branch in a loop goes by the
  // second, or it would leave early for the loops after it.
  std::vector<std::array<int64_t, 2>> ahead(function.blocks.size());
  for (size_t index = ahead.size(); index-- > 0;) {
    const Block& block = function.blocks[index];
    const uint32_t loop = loops.Innermost(block.begin);
    const int64_t own = loop != kNowhere && loops[loop].header == block.begin ? weights.at(loop) : 0;
    ahead[index] = {own, own};
    std::array<int64_t, 2> ways = {};
    for (const Edge edge : block.successors) {
      if (edge.block <= index) continue;
      const bool stays = loop != kNowhere && loops.Contains(loop, function.blocks[edge.block].begin);
      const int64_t within = stays ? ahead[edge.block][1] : 0;
      ahead[index] = {std::max(ahead[index][0], own + ahead[edge.block][0]), std::max(ahead[index][1], own + within)};
      ways[edge.taken ? 1 : 0] = loop == kNowhere ? ahead[edge.block][0] : within;
    }
    const Condition condition = program.op(block.end - 1).condition;
    const bool is_free =
        condition != Condition::kNone && condition != Condition::kExecZero && condition != Condition::kExecSet;
    if (is_free && ways[0] != ways[1]) inputs.guessed_ways[block.end - 1] = ways[1] > ways[0];
  }
}

struct Scouted {
  int64_t weight = 0;  // Of the loops that it came to.
  bool is_enough = false;
  std::vector<std::pair<uint32_t, bool>> guesses;
};

Scouted Scout(const PathContext& context, const Weights& weights) {
  const int64_t heaviest = std::ranges::max_element(weights, {}, &Weights::value_type::second)->second;
  const auto is_wanted = [&](int64_t weight) { return weight >= std::min(kNamedWeight, heaviest); };
  // Kernels often have several versions of their main loop, of which one runs.
  int64_t wanted =
      heaviest < kNamedWeight ? 1 : std::ranges::count_if(weights, is_wanted, &Weights::value_type::second);
  Scouted scouted;
  Weights unseen = weights;
  WalkedPath path(context, {});
  for (int steps = 0; steps < kLongestScout && wanted > 0; ++steps) {
    const uint32_t at = path.Next();
    if (at == kNowhere) break;
    const auto found = unseen.find(context.loops.Innermost(at));
    if (found == unseen.end()) continue;
    scouted.weight += found->second;
    wanted -= is_wanted(2 * found->second) ? 1 : 0;
    unseen.erase(found);
  }
  scouted.is_enough = wanted <= 0;
  for (const bool taken : {false, true}) {
    for (const uint32_t at : context.assumptions.Where(taken ? Guess::kTaken : Guess::kNotTaken))
      scouted.guesses.emplace_back(at, taken);
  }
  std::ranges::sort(scouted.guesses);
  return scouted;
}

}  // namespace

absl::flat_hash_map<uint32_t, bool> GuessBranches(PathContext context) {
  context.accesses = nullptr;
  Inputs inputs = context.inputs;
  const Weights weights = WeighLoops(context.program, context.function, context.loops, inputs);
  if (weights.empty()) return {};
  GuessByWeight(context.program, context.function, context.loops, weights, inputs);
  Inputs trial = inputs;
  trial.most_trips = 2;
  const auto scout = [&] {
    Assumptions assumptions(context.program);
    return Scout(context.With(trial, assumptions), weights);
  };
  Scouted best = scout();
  size_t next = 0;
  for (int trials = 0; trials < kMostTrials && !best.is_enough && next < best.guesses.size(); ++trials) {
    const auto [at, taken] = best.guesses[next++];
    trial.guessed_ways = inputs.guessed_ways;
    trial.guessed_ways[at] = !taken;
    if (Scouted other = scout(); other.weight > best.weight) {
      best = std::move(other);
      inputs.guessed_ways = trial.guessed_ways;
      next = 0;
    }
  }
  return std::move(inputs.guessed_ways);
}

}  // namespace wavecnt::inline sim
