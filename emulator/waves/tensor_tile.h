// Which bytes a tensor operation moves.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "emulator/memory/memory_step.h"
#include "models/tensor_descriptor.h"

namespace wavecnt::inline emulator {

// A descriptor, as its registers held it. A group that the instruction leaves out is 0.
class TensorWords {
 public:
  TensorWords(const MemoryStep& step, const RegisterFile& registers);

  uint64_t operator[](TensorField field) const;

 private:
  std::array<std::array<uint32_t, 8>, TensorFields::kGroups> groups_ = {};
};

// Bytes that lie together in both memories.
struct TensorRun {
  bool operator==(const TensorRun&) const = default;

  uint64_t global = 0;
  uint32_t lds = 0;
  uint32_t bytes = 0;
  bool is_in_tensor = false;  // If not, a load writes zeros. A store has no such runs.
};

struct TensorTile {
  bool operator==(const TensorTile&) const = default;

  std::vector<TensorRun> runs;
  std::string_view obstacle;  // What it does that cannot be run, if anything.
};

TensorTile TileOf(const TensorWords& words, bool is_load);

}  // namespace wavecnt::inline emulator
