#include "verifier/cures/point_graph.h"

#include <algorithm>

#include "analysis/loops.h"

namespace wavecnt::inline verifier {

PointGraph::PointGraph(const Program& program, const Function& function) : program_(program), function_(function) {
  const LoopNest nest(function.blocks);
  for (uint32_t block = 0; block < function.blocks.size(); ++block) {
    first_.push_back(static_cast<CodePoint>(block_of_.size()));
    block_of_.insert(block_of_.end(), function.blocks[block].end - function.blocks[block].begin + 1, block);
    const bool is_header = nest.last_latch[block] != kNowhere;
    const uint32_t enclosing = nest.enclosing[block];
    loop_.push_back(is_header ? block : enclosing);
    depth_.push_back((enclosing < block ? depth_[enclosing] : 0) + (is_header ? 1 : 0));
  }
  first_.push_back(static_cast<CodePoint>(block_of_.size()));
}

uint32_t PointGraph::InstructionOf(CodePoint point) const {
  const Block& block = blocks()[BlockOf(point)];
  return std::min(block.begin + (point - First(BlockOf(point))), block.end - 1);
}

std::vector<CodePoint> PointGraph::PointsBefore(uint32_t instruction) const {
  std::vector<CodePoint> points;
  for (uint32_t block = 0; block < blocks().size(); ++block) {
    if (blocks()[block].Contains(instruction)) points.push_back(First(block) + (instruction - blocks()[block].begin));
  }
  return points;
}

std::vector<bool> PointGraph::Reach(std::span<const CodePoint> starts, const Stops& stops) const {
  std::vector<bool> reached(size());
  std::vector<CodePoint> work;
  const auto add = [&](CodePoint point) {
    if (!reached[point]) work.push_back(point);
    reached[point] = true;
  };
  std::ranges::for_each(starts, add);
  while (!work.empty()) {
    const CodePoint point = work.back();
    work.pop_back();
    if (!stops || !stops(point)) ForEachNext(point, add);
  }
  return reached;
}

std::vector<CodePoint> PointGraph::ShortestPath(CodePoint from, CodePoint to, const Stops& stops) const {
  std::vector<CodePoint> previous(size(), kNowhere);
  previous[from] = from;
  std::vector<CodePoint> queue = {from};
  for (size_t next = 0; next < queue.size() && previous[to] == kNowhere; ++next) {
    const CodePoint point = queue[next];
    if (stops(point)) continue;
    ForEachNext(point, [&](CodePoint following) {
      if (previous[following] != kNowhere) return;
      previous[following] = point;
      queue.push_back(following);
    });
  }
  if (previous[to] == kNowhere) return {};
  std::vector<CodePoint> path = {to};
  while (path.back() != from) path.push_back(previous[path.back()]);
  std::ranges::reverse(path);
  return path;
}

// A point of one path is a gate unless a detour from an earlier point rejoins that path beyond it.
std::vector<CodePoint> PointGraph::Gates(CodePoint from, CodePoint to, const Stops& stops) const {
  const std::vector<CodePoint> path = ShortestPath(from, to, stops);
  if (path.empty()) return {};
  constexpr uint32_t kOnDetour = 0;
  std::vector<uint32_t> position(size(), kNowhere);
  for (uint32_t index = 0; index < path.size(); ++index) position[path[index]] = index;
  std::vector<CodePoint> gates;
  std::vector<CodePoint> work;
  uint32_t furthest = 0;
  for (uint32_t index = 0; index + 1 < path.size(); ++index) {
    if (furthest <= index) gates.push_back(path[index]);
    for (work.push_back(path[index]); !work.empty();) {
      const CodePoint point = work.back();
      work.pop_back();
      ForEachNext(point, [&](CodePoint following) {
        if (position[following] == kNowhere) {
          position[following] = kOnDetour;
          if (!stops(following)) work.push_back(following);
        }
        furthest = std::max(furthest, position[following]);
      });
    }
  }
  gates.push_back(to);
  return gates;
}

}  // namespace wavecnt::inline verifier
