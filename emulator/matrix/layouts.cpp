// The sources, all AMD's:
//   MFMA to gfx942, gfx11, gfx12   The Matrix Instruction Calculator. Where the CDNA3 manual's formulas differ from
//                                  it, for D of the 4x4x4 f64 and for a cbsz below the largest, we follow the
//                                  calculator.
//   gfx950                         The CDNA4 manual, 7.1.5 and 7.2.1. The sparse forms are as in the rocjitsu emulator.
//   gfx1250                        The CDNA5 manual, 7.12. Its account of sparse indices contradicts itself, so they
//                                  are as in rocjitsu, which matches kernels that were checked on hardware.
//
// Renumbering k in A and B alike changes only the order of the sum. So where the sources have the lanes take turns
// and nothing else depends on k, each group of lanes is simply given one run.
#include "emulator/matrix/layouts.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline emulator {
namespace {

constexpr int kWmmaGroupLanes = 16;
constexpr int kWmmaRows = 16;

// K is cut into runs, which are dealt to the groups of lanes in turn.
struct Dealing {
  int depth = 0;
  int groups = 0;
  int run = 0;
  bool swaps_middle_groups = false;  // The turns go 0, 2, 1, 3.
};

int SwapMiddleGroups(int group) { return group / 2 + group % 2 * 2; }

Dealing DealingOf(const ProductShape& shape, bool is_a) {
  const int bits = is_a ? shape.a_bits : shape.b_bits;
  const int depth = is_a && shape.is_sparse ? shape.k / 2 : shape.k;
  switch (shape.layout) {
    case MatrixLayout::kMfma: {
      const int groups = shape.lanes / (shape.m * shape.blocks);
      return {depth, groups, bits < 8 ? depth / groups : std::min(depth / groups, 128 / bits)};
    }
    case MatrixLayout::kCopiedWmma:
      return {depth, 1, depth};
    case MatrixLayout::kSharedWmma: {
      // Too few 4-bit items to fill a register in each lane of a wave64 leave its upper half unused.
      const int groups = std::min(shape.lanes / kWmmaGroupLanes, depth * bits / 32);
      const bool has_half_used_a = shape.is_sparse && shape.k * bits == 128;
      return {depth, groups, depth / groups, groups == 4 && has_half_used_a};
    }
    case MatrixLayout::kDeepWmma:
      if (shape.is_sparse) return {depth, 2, depth / 4};
      return {depth, 2, std::min(depth / 2, bits < 8 ? 32 : 16)};
  }
  return {};
}

std::vector<uint16_t> StepsOf(const Dealing& dealing, const ProductShape& shape) {
  const int group_lanes = shape.layout == MatrixLayout::kMfma ? shape.m * shape.blocks : kWmmaGroupLanes;
  std::vector<uint16_t> steps;
  steps.reserve(static_cast<size_t>(dealing.depth));
  for (int k = 0; k < dealing.depth; ++k) {
    const int turn = k / dealing.run % dealing.groups;
    const int group = dealing.swaps_middle_groups ? SwapMiddleGroups(turn) : turn;
    const int item = k / (dealing.run * dealing.groups) * dealing.run + k % dealing.run;
    steps.push_back(static_cast<uint16_t>(item * shape.lanes + group * group_lanes));
  }
  return steps;
}

int MfmaPlaceOfD(const ProductShape& shape, int block, int row) {
  const int height = shape.a_bits == 64 ? 1 : 4;  // So many rows in a row are in one lane.
  const int stacks = shape.m / height;
  const int blocks_across = std::max(shape.lanes / (shape.n * stacks), 1);
  const int stacks_across = shape.lanes / (shape.n * blocks_across);
  const int stack = row / height;
  const int item = (block / blocks_across * stacks + stack) / stacks_across * height + row % height;
  return item * shape.lanes + (stack % stacks_across * blocks_across + block % blocks_across) * shape.n;
}

int WmmaPlaceOfD(const ProductShape& shape, int row) {
  const int groups = shape.lanes / kWmmaGroupLanes;
  if (shape.layout == MatrixLayout::kCopiedWmma) return row / groups * shape.lanes + row % groups * kWmmaGroupLanes;
  const int height = kWmmaRows / groups;
  const int turn = row % kWmmaRows / height;
  const int item = row / kWmmaRows * height + row % height;
  return item * shape.lanes + (groups == 4 ? SwapMiddleGroups(turn) : turn) * kWmmaGroupLanes;
}

Strip StripAt(const ProductShape& shape, int a_items, int block, int row, int column) {
  int a = 0;
  int b = 0;
  int d = 0;
  if (shape.layout == MatrixLayout::kMfma) {
    a = (block - block % shape.sharing_blocks + shape.lending_block) * shape.m + row;
    b = block * shape.n + column;
    d = MfmaPlaceOfD(shape, block, row) + column;
  } else {
    d = WmmaPlaceOfD(shape, row);
    // Where there are copies, the lanes that get a row of D use their own.
    b = shape.layout == MatrixLayout::kCopiedWmma ? d % shape.lanes : 0;
    a = b + row % kWmmaRows + row / kWmmaRows * a_items * shape.lanes;
  }
  return {static_cast<uint16_t>(a), static_cast<uint16_t>(b), static_cast<uint16_t>(d), static_cast<uint8_t>(row),
          static_cast<uint8_t>(column)};
}

}  // namespace

ProductLayout LayOutProduct(const ProductShape& shape) {
  const Dealing a = DealingOf(shape, true);
  const Dealing b = DealingOf(shape, false);
  const int a_items = a.depth / a.groups;
  ProductLayout layout;
  layout.strip_width = std::min(shape.n, kWidestStrip);
  layout.a_steps = StepsOf(a, shape);
  layout.b_steps = StepsOf(b, shape);
  if (shape.is_sparse) layout.index_steps = StepsOf({a.depth, a.groups, a_items}, shape);
  layout.a_items = shape.layout == MatrixLayout::kMfma ? a_items : a_items * shape.m / kWmmaRows;
  layout.b_items = b.depth / b.groups;
  layout.d_items = shape.blocks * shape.m * shape.n / shape.lanes;
  for (int block = 0; block < shape.blocks; ++block) {
    for (int column = 0; column < shape.n; column += layout.strip_width) {
      for (int row = 0; row < shape.m; ++row) layout.strips.push_back(StripAt(shape, a_items, block, row, column));
    }
  }
  std::ranges::sort(layout.strips, {}, [](const Strip& strip) { return std::pair(strip.b, strip.row); });
  return layout;
}

int LaneOfB(int lane, int blgp) {
  if (blgp == 0) return lane;
  if (blgp < 3) return lane % 32 + (blgp - 1) * 32;
  return blgp == 3 ? (lane + 16) % 64 : lane % 16 + (blgp - 4) * 16;
}

ScaleLayout LayOutScales(MatrixLayout layout, int rows, int selector) {
  if (layout == MatrixLayout::kMfma) return {.first_byte = selector, .lane_step = rows};
  return {.first_lane = rows == kWmmaRows ? selector * kWmmaGroupLanes : 0, .byte_step = 1};
}

}  // namespace wavecnt::inline emulator
