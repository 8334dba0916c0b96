// What registers hold for the first lane of a wave, where that follows from the wave's place in its workgroup alone.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "kernel/program.h"
#include "models/word.h"

namespace wavecnt::inline analysis {

// By register: all of a scalar one, and the first lane of a vector one. Its words are of the thread's algebra.
using FirstLaneValues = absl::flat_hash_map<int, Word>;

struct FirstLaneTest {
  Word word;
  bool is_whole = false;  // The branch compares just this with zero. Otherwise it is the first lane's bit of a mask.
};

// What the branch that ends each block tests, where that is known. `function` must start a wave.
std::vector<std::optional<FirstLaneTest>> FindFirstLaneTests(const Program& program, const Function& function,
                                                             FirstLaneValues on_entry);

}  // namespace wavecnt::inline analysis
