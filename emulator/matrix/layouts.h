// Where the elements of A, B and D lie in the registers of a wave, for D = A * B + C. C lies as D does.
//
// The registers of an operand hold a row of items for each lane, packed from bit 0 upward. The place of an element is
// its item * the wave's lanes + its lane.
#pragma once

#include <cstdint>
#include <vector>

#include "models/matrix_core.h"

namespace wavecnt::inline emulator {

struct ProductShape {
  MatrixLayout layout = MatrixLayout::kMfma;
  int lanes = 0;
  int m = 0;
  int n = 0;
  int k = 0;
  int blocks = 1;  // An MFMA can make several products at once.
  int a_bits = 0;
  int b_bits = 0;
  bool is_sparse = false;  // A holds two elements of every four, and an index of two bits says where each belongs.
  // cbsz and abid: in each group of so many blocks, one lends its A to the others.
  int sharing_blocks = 1;
  int lending_block = 0;
};

// Neighbours in one row of D. They lie in neighbouring lanes, as do their columns of B.
struct Strip {
  uint16_t a = 0;  // The places of its row of A and its first column of B, where k is 0.
  uint16_t b = 0;
  uint16_t d = 0;
  uint8_t row = 0;
  uint8_t column = 0;
};

inline constexpr int kWidestStrip = 16;
inline constexpr int kStripsSharingB = 4;

struct ProductLayout {
  int strip_width = 0;
  std::vector<Strip> strips;  // Each kStripsSharingB in a row have the same columns of B.
  // What each k adds to a strip's places. The indices of a sparse A are found from the place of its row.
  std::vector<uint16_t> a_steps;
  std::vector<uint16_t> b_steps;
  std::vector<uint16_t> index_steps;
  // For each lane.
  int a_items = 0;
  int b_items = 0;
  int d_items = 0;
};

ProductLayout LayOutProduct(const ProductShape& shape);

// The lane whose part of B an MFMA takes in place of this lane's own.
int LaneOfB(int lane, int blgp);

// The scale for a row of A, or a column of B, and a block of k is a byte in lane `first_lane + row`, moved on by these
// steps for each block.
struct ScaleLayout {
  int first_lane = 0;
  int first_byte = 0;
  int lane_step = 0;
  int byte_step = 0;
};

// `selector` is the instruction's choice of a byte, or of one half of the lanes.
ScaleLayout LayOutScales(MatrixLayout layout, int rows, int selector);

}  // namespace wavecnt::inline emulator
