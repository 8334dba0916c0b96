// Pairs the functions of two inputs by name. Of a large library, only the code objects with a change are kept in
// memory.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "analysis/loops.h"
#include "driver/run/code_prints.h"
#include "driver/simulate_path.h"

namespace wavecnt::inline driver {

struct Version {
  explicit Version(Program read) : program(std::move(read)), loops(program) {}

  Program program;
  Loops loops;
};

// A function in one version.
struct Side {
  const Version* version = nullptr;  // Null where nothing needs its code.
  uint32_t index = 0;
  std::optional<size_t> run = {};      // Its place among the functions that `simulate` runs.
  std::optional<CodePrint> code = {};  // If results are compared, and it can be loaded.

  const Program& program() const { return version->program; }
  const Function& function() const { return version->program.functions[index]; }
};

struct FunctionPair {
  std::string name;
  std::string target;
  std::optional<Side> before = {};
  std::optional<Side> after = {};
  bool is_passed_over = false;  // It is the same in both versions of a large input.
  std::vector<std::string> changed_settings = {};
  bool has_other_run_annotations = false;
};

struct PairedFunctions {
  std::deque<Version> versions;
  std::vector<FunctionPair> pairs;
  std::vector<std::string> notes;
  std::vector<std::string> unread;  // As in DiffReport.
};

// Those that the options select, and what they call. They are paired on the same target where there is a choice, and
// whatever their names if each version has one kernel. Throws InputError.
PairedFunctions PairFunctions(const KernelFiles& before, const KernelFiles& after, const Options& options);

}  // namespace wavecnt::inline driver
