// Pairs the functions of two inputs by name. Of a large library, only the code objects with a change are kept in
// memory.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "analysis/loops.h"
#include "driver/input.h"

namespace wavecnt::inline driver {

struct Version {
  explicit Version(Program read) : program(std::move(read)), loops(program) {}

  Program program;
  Loops loops;
};

// It has neither version if they are the same in a large input, or if it is removed.
struct FunctionPair {
  std::string name;
  std::string target;
  const Version* before = nullptr;
  const Version* after = nullptr;
  uint32_t before_index = 0;
  uint32_t after_index = 0;
  bool is_removed = false;
};

struct PairedFunctions {
  std::deque<Version> versions;
  std::vector<FunctionPair> pairs;
  std::vector<std::string> notes;
};

// On the same target where there is a choice, or with each other if there is one of each. Throws InputError.
PairedFunctions PairFunctions(const Buffer& before, const Buffer& after, const Options& options);

}  // namespace wavecnt::inline driver
