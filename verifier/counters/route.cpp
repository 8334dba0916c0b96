#include "verifier/counters/route.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <numeric>

namespace wavecnt::inline verifier {
namespace {

constexpr size_t kMostSteps = 1'000'000;
constexpr size_t kStepsPerInstruction = 10;  // For all the searches, beyond what one may take.

struct Visit {
  uint32_t block;
  uint32_t first;  // The first instruction to run in it.
  Pending pending;
  size_t parent;  // Itself, for a visit that starts a path.
};

std::vector<Stretch> PathTo(const Function& function, const std::vector<Visit>& visits, size_t index, uint32_t start,
                            uint32_t consumer) {
  std::vector<Stretch> path;
  for (uint32_t last = consumer;; last = function.blocks[visits[index].block].end - 1) {
    const bool is_start = visits[index].parent == index;
    const uint32_t first = is_start ? start : visits[index].first;
    if (!path.empty() && path.back().first == last + 1) {
      path.back().first = first;
    } else {
      path.push_back({first, last});
    }
    if (is_start) break;
    index = visits[index].parent;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace

RouteFinder::RouteFinder(const Program& program, const Function& function)
    : function_(function), rules_(program, function), steps_left_(kMostSteps), by_address_(function.blocks.size()) {
  for (const Block& block : function.blocks) steps_left_ += kStepsPerInstruction * (block.end - block.begin);
  std::iota(by_address_.begin(), by_address_.end(), 0);
  std::ranges::stable_sort(by_address_, {}, [&](uint32_t block) { return function.blocks[block].begin; });
}

std::vector<Stretch> RouteFinder::Find(const Pending& pending, uint32_t consumer) {
  Pending fresh = pending;
  fresh.younger = 0;
  fresh.later_readers = {};
  std::vector<Visit> visits;
  if (pending.producer == kNowhere) {
    visits.push_back({0, function_.entry(), fresh, 0});
  } else {
    InFlight issued;
    rules_.AddEntries(pending.producer, issued);
    if (const auto own = std::ranges::find(issued, pending.Key(), &Pending::Key); own != issued.end()) fresh = *own;
    auto block = std::ranges::upper_bound(by_address_, pending.producer, {},
                                          [&](uint32_t index) { return function_.blocks[index].begin; });
    while (block != by_address_.begin() && function_.blocks[*std::prev(block)].end > pending.producer) {
      --block;
      visits.push_back({*block, pending.producer + 1, fresh, visits.size()});
    }
  }

  absl::flat_hash_set<std::tuple<uint32_t, uint8_t, std::array<uint8_t, kCompletionCounters>>> seen;
  const size_t floor = steps_left_ - std::min(steps_left_, kMostSteps);
  for (size_t index = 0; index < visits.size() && steps_left_ > floor; ++index) {
    const Block& block = function_.blocks[visits[index].block];
    InFlight state = {visits[index].pending};
    for (uint32_t at = visits[index].first; at < block.end && !state.empty(); ++at, --steps_left_) {
      if (steps_left_ == floor) return {};
      if (at != consumer && rules_.LeavesAlone(at)) continue;
      rules_.Before(at, state);
      if (at == consumer && !state.empty()) {
        return PathTo(function_, visits, index, pending.producer == kNowhere ? function_.entry() : pending.producer,
                      consumer);
      }
      rules_.Advance(at, state);
      if (!state.empty() && state.front().younger > pending.younger) state.clear();
    }
    for (const Edge edge : block.successors) {
      InFlight along = state;
      InFlightRules::Follow(edge, along);
      if (along.empty() || !seen.emplace(edge.block, along.front().younger, along.front().later_readers).second)
        continue;
      visits.push_back({edge.block, function_.blocks[edge.block].begin, along.front(), index});
    }
  }
  return {};
}

}  // namespace wavecnt::inline verifier
