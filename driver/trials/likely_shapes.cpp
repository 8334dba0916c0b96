#include "driver/trials/likely_shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace wavecnt::inline driver {
namespace {

using Shapes = std::vector<WorkgroupShape>;

// Of a thread's own part of LDS: one to four floats, or as many doubles.
constexpr auto kBytesForEachThread = std::to_array({4, 8, 12, 16, 24, 32});
constexpr int kNarrowestWave = 32;
constexpr int kFewestThreads = 16;

void AddRows(const ShapeClues& clues, Shapes& shapes) {
  for (const int threads : {256, 128, 512, 64, 1024, 32}) shapes.push_back({threads, 1, 1});
  for (const int bytes : kBytesForEachThread) {
    const int threads = clues.lds_bytes / bytes;
    if (clues.lds_bytes % bytes == 0 && (threads % 10 == 0 || threads % 16 == 0)) shapes.push_back({threads, 1, 1});
    shapes.push_back({threads / kNarrowestWave * kNarrowestWave, 1, 1});  // A halo may take the rest.
  }
  for (const int threads : {192, 384, 96, 320, 768, 160, 16}) shapes.push_back({threads, 1, 1});
}

void AddTiles(const ShapeClues& clues, Shapes& shapes) {
  shapes.insert(shapes.end(),
                {{16, 16, 1}, {32, 8, 1}, {32, 32, 1}, {8, 8, 1}, {64, 4, 1}, {32, 4, 1}, {32, 16, 1}, {16, 8, 1}});
  for (const int threads : {256, 128, 512, 64, 1024, 32}) {
    for (int rows = 1; rows <= std::min(threads / 8, 32); rows *= 2) shapes.push_back({threads / rows, rows, 1});
  }
  shapes.push_back({4, 4, 1});
  for (const int bytes : {4, 8}) {
    const auto side = static_cast<int>(std::sqrt(clues.lds_bytes / bytes));
    for (const int halo : {0, 2, 4}) shapes.push_back({side - halo, side - halo, 1});
  }
  for (const int rows : {3, 6, 12}) shapes.insert(shapes.end(), {{32, rows, 1}, {64, rows, 1}, {16, rows, 1}});
}

void AddBoxes(Shapes& shapes) {
  shapes.insert(shapes.end(), {{8, 8, 4},  {8, 8, 8},  {4, 4, 4},   {16, 4, 4}, {16, 8, 2},   {32, 4, 2}, {8, 4, 4},
                               {16, 8, 4}, {32, 4, 4}, {16, 16, 4}, {16, 8, 8}, {8, 8, 2},    {32, 8, 4}, {16, 16, 2},
                               {32, 8, 2}, {32, 2, 2}, {64, 2, 2},  {4, 8, 8},  {10, 10, 10}, {6, 6, 6}});
}

// The ways to arrange the number of threads that an author has named.
void AddFactorings(const ShapeClues& clues, Shapes& shapes) {
  for (int rows = 1; rows <= (clues.dimensions == 1 ? 1 : kNarrowestWave); ++rows) {
    if (clues.most_threads % rows == 0) shapes.push_back({clues.most_threads / rows, rows, 1});
  }
}

}  // namespace

std::vector<WorkgroupShape> LikelyShapes(const ShapeClues& clues) {
  Shapes all;
  // A kernel that calls a function asks for all three ids, whichever it uses.
  if (clues.dimensions == 3) all = {{8, 8, 4}, {256, 1, 1}, {16, 16, 1}};
  if (clues.dimensions == 3) AddBoxes(all);
  if (clues.dimensions != 2) AddRows(clues, all);
  if (clues.dimensions != 1) AddTiles(clues, all);
  if (clues.is_limit_authors) {
    AddFactorings(clues, all);
    std::ranges::stable_partition(all,
                                  [&](const WorkgroupShape& shape) { return ThreadsOf(shape) == clues.most_threads; });
  }
  Shapes shapes;
  for (const WorkgroupShape& shape : all) {
    if (shape[0] > 0 && shape[1] > 0 && ThreadsOf(shape) >= std::min(kFewestThreads, clues.most_threads) &&
        ThreadsOf(shape) <= clues.most_threads && std::ranges::count(shapes, shape) == 0)
      shapes.push_back(shape);
  }
  return shapes;
}

bool IsUsualShape(const WorkgroupShape& shape) {
  return ThreadsOf(shape) >= kNarrowestWave && std::has_single_bit(static_cast<unsigned>(ThreadsOf(shape)));
}

}  // namespace wavecnt::inline driver
