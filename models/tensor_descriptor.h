// The descriptor (D#) of gfx1250's tensor data mover, which lies in up to four groups of scalar registers.
//
// It names a tile of a tensor. Sizes and strides count elements, and dimension 0 has a stride of 1.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace wavecnt::inline models {

struct TensorField {
  size_t group = 0;
  uint32_t first_bit = 0;
  uint32_t width = 0;
};

struct TensorFields {
  static constexpr size_t kGroups = 4;
  static constexpr size_t kDimensions = 5;

  static constexpr TensorField kCount = {0, 0, 2};  // 0 turns it off.
  static constexpr TensorField kHasWideIndices = {0, 30, 1};
  static constexpr TensorField kGathers = {0, 31, 1};  // Groups 2 and 3 then list rows, as many as kTile[1] says.
  static constexpr TensorField kLdsAddress = {0, 32, 32};
  static constexpr TensorField kGlobalAddress = {0, 64, 57};  // Of the tile.

  static constexpr TensorField kMulticastMask = {1, 0, 16};
  static constexpr TensorField kElementShift = {1, 16, 2};
  static constexpr TensorField kSignalsBarrier = {1, 18, 1};
  static constexpr TensorField kIterates = {1, 19, 1};
  static constexpr TensorField kPads = {1, 20, 1};  // Only a load does.
  static constexpr TensorField kPadInterval = {1, 22, 3};
  static constexpr TensorField kPadAmount = {1, 25, 7};

  // What is left of the tensor from the tile's corner on. Past that, a load gives zeros and a store is dropped.
  static constexpr std::array<TensorField, kDimensions> kExtent = {
      {{1, 48, 32}, {1, 80, 32}, {2, 0, 32}, {2, 32, 32}, {3, 48, 32}}};
  // 0 for a dimension that is not used.
  static constexpr std::array<TensorField, kDimensions> kTile = {
      {{1, 112, 16}, {1, 128, 16}, {1, 144, 16}, {2, 112, 16}, {3, 80, 16}}};
  // From dimension 1 on.
  static constexpr std::array<TensorField, kDimensions - 1> kStride = {
      {{1, 160, 48}, {1, 208, 48}, {2, 64, 48}, {3, 0, 48}}};

  // One that iterates has these in the place of dimension 3.
  static constexpr TensorField kLdsStep = kExtent[3];
  static constexpr TensorField kGlobalStep = kStride[2];
  static constexpr TensorField kLastIteration = kTile[3];
};

// A load leaves a gap in LDS after each run of so many bytes.
constexpr uint64_t TensorBytesBetweenGaps(uint64_t pad_interval) { return uint64_t{8} << pad_interval; }
constexpr uint64_t TensorGapBytes(uint64_t pad_amount) { return 4 * (pad_amount + 1); }

}  // namespace wavecnt::inline models
