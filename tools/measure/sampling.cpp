#include <algorithm>

#include "measure/measure.h"
#include "verifier/fix/placement.h"

namespace wavecnt {
namespace {

class StaleCollector : public Listener {
 public:
  explicit StaleCollector(std::vector<StaleAccess>& found) : found_(found) {}
  void OnStale(uint32_t /*wave*/, const StaleAccess& access) override { found_.push_back(access); }

 private:
  std::vector<StaleAccess>& found_;
};

void Append(const Block& block, std::vector<uint32_t>& path) {
  for (uint32_t at = block.begin; at < block.end; ++at) path.push_back(at);
}

}  // namespace

bool IsCounterWait(const Operation& op) { return op.IsCounterWait(); }

std::vector<Candidate> Candidates(const Program& program, bool (*wanted)(const Operation&)) {
  std::vector<Candidate> candidates;
  for (uint32_t function = 0; function < program.functions.size(); ++function) {
    for (const Block& block : program.functions[function].blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (wanted(program.op(at)) && !program.instructions[at].is_fill) candidates.push_back({function, at});
      }
    }
  }
  return candidates;
}

std::vector<Candidate> Sample(std::vector<Candidate> candidates, int count, Random& random) {
  const size_t kept = std::min(candidates.size(), static_cast<size_t>(count));
  for (size_t index = 0; index < kept; ++index)
    std::swap(candidates[index], candidates[index + random.Below(candidates.size() - index)]);
  candidates.resize(kept);
  return candidates;
}

Edited Mutant(const Program& program, Candidate candidate, std::optional<Counter> counter) {
  const Sites sites = Sites::EachAlone(program);
  const uint32_t at = candidate.instruction;
  Patch patch = {&sites, {{at, {{}, "", {}}}}};
  if (counter) {
    const int limit = program.op(at).waits[*counter] + 1;
    const Edit edit = {
        at, SetThreshold{*counter, limit < CounterMaximum(program.target.family(), *counter) ? limit : Waits::kNone}};
    patch = PlaceEdits(sites, {&edit, 1});
  }
  return Apply(patch, program.functions[candidate.function]);
}

std::vector<uint32_t> RandomPathThrough(const Function& function, uint32_t instruction, size_t reach, Random& random) {
  const std::vector<Block>& blocks = function.blocks;
  const auto middle = static_cast<uint32_t>(
      std::ranges::find_if(blocks, [&](const Block& b) { return b.Contains(instruction); }) - blocks.begin());
  std::vector<uint32_t> earlier = {middle};
  for (size_t length = 0; length < reach; length += blocks[earlier.back()].end - blocks[earlier.back()].begin) {
    std::vector<uint32_t> predecessors;
    for (uint32_t block = 0; block < blocks.size(); ++block) {
      if (std::ranges::count(blocks[block].successors, earlier.back(), &Edge::block) > 0) predecessors.push_back(block);
    }
    if (predecessors.empty()) break;
    earlier.push_back(predecessors[random.Below(predecessors.size())]);
  }
  std::vector<uint32_t> path;
  std::ranges::reverse(earlier);
  for (const uint32_t block : earlier) Append(blocks[block], path);
  const size_t end = path.size() + reach;
  for (uint32_t block = middle; path.size() < end && !blocks[block].successors.empty();) {
    block = blocks[block].successors[random.Below(blocks[block].successors.size())].block;
    Append(blocks[block], path);
  }
  return path;
}

std::vector<StaleAccess> StaleOnPath(const Program& program, const Function& function,
                                     const std::vector<uint32_t>& path) {
  constexpr uint64_t kOrders = 6;
  static std::map<const Gpu*, Timing> timings;
  if (!timings.contains(program.target.gpu)) timings[program.target.gpu] = BuiltInTiming(*program.target.gpu);
  std::vector<StaleAccess> found;
  StaleCollector collector(found);
  SimulationOptions options;
  options.replay = {{.instructions = path}};
  options.worst_case = true;
  options.replays_addresses = false;
  Simulator simulator(program, timings[program.target.gpu], options);
  for (uint64_t order = 0; order < kOrders; ++order) {
    simulator.Run(function, {&collector});
    options.seed = order;
    simulator.SetOptions(options);
  }
  return found;
}

}  // namespace wavecnt
