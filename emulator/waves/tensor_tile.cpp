#include "emulator/waves/tensor_tile.h"

#include <algorithm>

namespace wavecnt::inline emulator {
namespace {

// Three times all of LDS. The fields allow tiles that would take years.
constexpr uint64_t kMostTileBytes = 1 << 20;

class TileWalk {
 public:
  TileWalk(const TensorWords& words, bool is_load) : words_(words), is_load_(is_load) {
    const bool gathers = words[Fields::kGathers] != 0;
    const bool iterates = !gathers && words[Fields::kIterates] != 0;
    const size_t most_dimensions = gathers ? 2 : iterates ? 3 : Fields::kDimensions;
    for (size_t side = 0; side < most_dimensions; ++side) {
      tile_[side] = words[Fields::kTile[side]];
      extent_[side] = words[Fields::kExtent[side]];
      stride_[side] = side == 0 ? 1 : words[Fields::kStride[side - 1]];
      if (tile_[side] != 0 || gathers) dimensions_ = side + 1;
    }
    if (iterates) iterations_ = words[Fields::kLastIteration] + 1;
  }

  // Returns the obstacle.
  std::string_view Walk() {
    if (words_[Fields::kCount] == 0) return "";
    if (words_[Fields::kCount] != 1) return "has a count other than 0 or 1";
    if (words_[Fields::kSignalsBarrier] != 0) return "signals a barrier in LDS";
    // No launch has clusters here, so a kernel that counts on one would do only a part of its work.
    if (is_load_ && words_[Fields::kMulticastMask] > 1) return "is shared with other workgroups of a cluster";
    if (tile_[0] == 0) return "";
    uint64_t bytes = iterations_ * element_bytes_;
    for (size_t side = 0; side < dimensions_; ++side) bytes = std::min(bytes * tile_[side], kMostTileBytes + 1);
    if (bytes > kMostTileBytes) return "moves far more than LDS holds";
    if (words_[Fields::kGathers] != 0) return AddGatheredRows();
    if (bytes == 0) return "skips a dimension";
    const uint64_t rows = bytes / (iterations_ * element_bytes_ * tile_[0]);
    const uint64_t global_step = iterations_ == 1 ? 0 : words_[Fields::kGlobalStep];
    if (global_step != 0 && !HasRisingStrides()) return "iterates over a tensor whose strides do not rise";
    for (uint64_t iteration = 0; iteration < iterations_; ++iteration)
      AddRows(rows, CornerAt(iteration * global_step), iteration * words_[Fields::kLdsStep]);
    return "";
  }

  std::vector<TensorRun> TakeRuns() { return std::move(runs_); }

 private:
  using Fields = TensorFields;
  using Point = std::array<uint64_t, Fields::kDimensions>;

  bool HasRisingStrides() const {
    return std::is_sorted(stride_.begin(), stride_.begin() + static_cast<ptrdiff_t>(dimensions_));
  }

  // An iteration only adds to the address. As in AMD's emulator, the bounds hold for the place that this leads to.
  Point CornerAt(uint64_t elements) const {
    Point corner = {};
    for (size_t side = dimensions_; side-- > 0 && elements != 0;) {
      corner[side] = elements / stride_[side];
      elements %= stride_[side];
    }
    return corner;
  }

  void AddRows(uint64_t rows, const Point& corner, uint64_t first_in_lds) {
    for (uint64_t row = 0; row < rows; ++row) {
      Point start = corner;
      uint64_t rest = row;
      for (size_t side = 1; side < dimensions_; ++side) {
        start[side] += rest % tile_[side];
        rest /= tile_[side];
      }
      AddRow(start, first_in_lds + row * tile_[0]);
    }
  }

  std::string_view AddGatheredRows() {
    constexpr uint32_t kGroupBits = 128;
    const uint32_t width = words_[Fields::kHasWideIndices] != 0 ? 32 : 16;
    if (tile_[1] * width > uint64_t{2} * kGroupBits) return "has more rows than its descriptor can list";
    bool has_left_tensor = false;
    for (uint32_t row = 0; row < tile_[1]; ++row) {
      const uint64_t index = words_[{2 + row * width / kGroupBits, row * width % kGroupBits, width}];
      // The manual promises the bounds only for indices that never fall.
      if (has_left_tensor && index < extent_[1]) return "lists a row of its tensor after one that is outside it";
      has_left_tensor = index >= extent_[1];
      AddRow({0, index}, row * tile_[0]);
    }
    return "";
  }

  void AddRow(const Point& start, uint64_t first_in_lds) {
    uint64_t first = 0;
    bool is_inside = true;
    for (size_t side = 0; side < dimensions_; ++side) {
      first += start[side] * stride_[side];
      is_inside = is_inside && start[side] < extent_[side];
    }
    const uint64_t kept = is_inside ? std::min(tile_[0], extent_[0] - start[0]) * element_bytes_ : 0;
    const uint64_t packed = first_in_lds * element_bytes_;
    AddRuns(global_address_ + first * element_bytes_, packed, kept, true);
    if (is_load_) AddRuns(0, packed + kept, tile_[0] * element_bytes_ - kept, false);
  }

  // `packed` is where the bytes would lie in a tile with no gaps.
  void AddRuns(uint64_t global, uint64_t packed, uint64_t bytes, bool is_in_tensor) {
    for (uint64_t done = 0; done < bytes;) {
      const uint64_t at = packed + done;
      const uint64_t size = std::min(bytes - done, between_gaps_ - at % between_gaps_);
      const uint64_t lds = lds_address_ + at + at / between_gaps_ * gap_bytes_;
      runs_.push_back({global + done, static_cast<uint32_t>(lds), static_cast<uint32_t>(size), is_in_tensor});
      done += size;
    }
  }

  const TensorWords& words_;
  bool is_load_;
  uint64_t element_bytes_ = uint64_t{1} << words_[Fields::kElementShift];
  uint64_t global_address_ = words_[Fields::kGlobalAddress];
  uint64_t lds_address_ = words_[Fields::kLdsAddress];
  uint64_t between_gaps_ =
      is_load_ && words_[Fields::kPads] != 0 ? TensorBytesBetweenGaps(words_[Fields::kPadInterval]) : UINT64_MAX;
  uint64_t gap_bytes_ = TensorGapBytes(words_[Fields::kPadAmount]);
  size_t dimensions_ = 0;
  uint64_t iterations_ = 1;
  Point tile_ = {};
  Point extent_ = {};
  Point stride_ = {};
  std::vector<TensorRun> runs_;
};

}  // namespace

TensorWords::TensorWords(const MemoryStep& step, const RegisterFile& registers) {
  for (size_t group = 0; group < groups_.size(); ++group) {
    const RegisterRange range = step.tensor_groups[group];
    std::copy_n(&registers.scalars[range.first], range.count, groups_[group].begin());
  }
}

// No field reaches into a third word.
uint64_t TensorWords::operator[](TensorField field) const {
  const std::array<uint32_t, 8>& words = groups_[field.group];
  const size_t first = field.first_bit / 32;
  const uint64_t pair = words[first] | (first + 1 < words.size() ? uint64_t{words[first + 1]} << 32 : 0);
  return pair >> field.first_bit % 32 & ((uint64_t{1} << field.width) - 1);
}

TensorTile TileOf(const TensorWords& words, bool is_load) {
  TileWalk walk(words, is_load);
  const std::string_view obstacle = walk.Walk();
  return {walk.TakeRuns(), obstacle};
}

}  // namespace wavecnt::inline emulator
