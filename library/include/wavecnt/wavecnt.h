// Verifies, repairs, runs, simulates and compares AMD GPU code in memory. It needs C++17, and exposes nothing of LLVM,
// so a program that carries its own LLVM can link it. The functions are inline over the C entry of call.h, so these
// structs can grow and a program that has been built still runs.
//
// Bad input gives kBadInput and a message; nothing is thrown for it. Any threads may call these at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wavecnt::v1 {

// The numbers are the program's exit codes.
enum class Status : uint8_t { kClean = 0, kFault = 1, kBadInput = 2, kUnchecked = 3 };

// Each is as the command-line option of the same name. A call passes over those that its command does not have.
struct Options {
  std::string name = "<buffer>";  // For messages. Included files, and Triton's, are also sought beside it.
  std::string mcpu;
  std::string mattr;
  std::vector<std::string> include_directories;
  std::vector<std::string> definitions;  // "NAME=VALUE" as for --defsym, or "-DNAME[=VALUE]".
  std::string kernel;                    // A shell pattern; empty for all.
  std::vector<std::string> enable;       // Names of rules and hazards.
  std::vector<std::string> disable;
  bool perf = false;  // For Fix, --optimize.
  std::string fail_on = "error";
  std::string format = "text";  // Of the result's `report`.
  unsigned threads = 1;         // 0 for one on each core.
  bool strict = false;
  bool assume_plain = false;
  bool all = false;                                // A text report lists everything.
  std::string baseline = {};                       // The text of one.
  std::vector<uint32_t> workgroup_size = {};       // X, and perhaps Y and Z. A Launch overrides these two.
  std::map<std::string, uint64_t> arguments = {};  // By name or byte offset.
  // Any other option, by its name in Python and as the command line writes its value: {"seed", "3"}. Here one that the
  // command does not have is an error.
  std::multimap<std::string, std::string> more = {};
  std::vector<std::string> allow = {};  // What Fix may insert besides padding: "barriers", "fences".
};

// Replaces some text. Lines and columns count from 1, in characters, and the end is not included.
struct Edit {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
  std::string text;
};

struct Finding {
  std::string rule;
  std::string severity;
  std::string function;
  uint32_t line = 0;  // 0 in a binary.
  uint64_t address = 0;
  uint32_t producer_line = 0;  // 0 if there is none.
  std::string message;
  std::string fix;          // Instructions, one to a line.
  std::string hazard = {};  // Empty if the rule has none.
  std::string evidence = {};
  std::string path = {};  // Of the file that the line is in, which may be an included one.
  uint32_t column = 0;
  std::vector<Edit> edits = {};  // To the code that was given. None where they cannot be made safely.
  // Of a missing wait or a race: how much later than usual the producer must be. Negative if it bites as a rule.
  std::optional<int64_t> margin_cycles = {};
};

struct Verified {
  Status status = Status::kClean;
  std::string error;
  std::vector<Finding> findings;
  std::string report;
  std::vector<std::string> notes = {};  // What the program would print on standard error.
};

struct Fixed {
  Status status = Status::kClean;
  std::string error;
  std::string text;
  int inserted = 0;
  int changed = 0;
  int removed = 0;
  std::vector<Finding> remaining;
  std::vector<std::string> notes = {};
};

// The memory behind a pointer argument. It must outlive the call.
struct Array {
  // Run writes it in place. `element` is as "f32" or "bf16"; if it is given, it is held against the argument's type.
  Array(void* first, size_t size, std::string element = {})
      : data(first), bytes(size), type(std::move(element)), is_writable(true) {}
  // It is an error if the kernel changes this one.
  Array(const void* first, size_t size, std::string element = {})
      : data(first), bytes(size), type(std::move(element)) {}

  const void* data;
  size_t bytes;
  std::string type;
  bool is_writable = false;
};

struct Launch {
  int waves = 0;  // For each SIMD. 0 leaves these two to the kernel's descriptor and metadata.
  int workgroup_size = 0;
  std::map<std::string, uint64_t> trips;      // By a loop's label.
  std::map<std::string, uint64_t> arguments;  // By name or byte offset.
  std::string model;                          // The text of a --model file.
  std::string device = {};
  std::vector<uint32_t> grid = {};            // In workgroups: X, and perhaps Y and Z.
  int lds = -1;                               // Dynamic, in bytes; -1 if it is not stated.
  int clock = 0;                              // In MHz; 0 for the device's.
  uint64_t max_instructions = 0;              // 0 for the default.
  std::optional<int64_t> max_cycles = {};     // Over either of these, the status is kFault, and `notes` says why.
  std::optional<double> max_slowdown = {};    // In percent, for Diff.
  std::map<std::string, double> floats = {};  // Arguments, which are rounded to their own size.
  std::map<std::string, Array> arrays = {};   // For Run, Simulate and Diff, by name or byte offset.
  bool worst_case = false;
  bool warm = false;  // For Simulate and Diff: it has just run on the same buffers.
};

struct Ran {
  Status status = Status::kClean;
  std::string error;
  std::vector<Finding> findings;
  bool finished = false;
  uint64_t instructions = 0;
  std::vector<std::string> inexact;    // Of "transcendental", "sum-order" and "stochastic".
  std::vector<std::string> corrupted;  // The arrays that differ from the plain schedule's.
  std::string report;
  std::vector<std::string> notes;
};

struct Kernel {
  std::string name;
  std::string target;
  int64_t cycles = 0;
  int64_t instructions = 0;
  std::map<std::string, int64_t> stalls;  // Cycles by cause.
  double microseconds = 0;                // Of the whole launch, if it has a grid.
  std::string bottleneck = {};
};

struct Simulated {
  Status status = Status::kClean;
  std::string error;
  std::vector<Kernel> kernels;
  std::string report;
  std::vector<std::string> notes = {};
};

struct Diffed {
  Status status = Status::kClean;  // kFault if there is a new error, or a limit is passed.
  std::string error;
  std::string verdict;
  std::vector<Finding> new_findings;
  std::vector<Finding> cured_findings;
  std::string report;
  std::vector<std::string> notes = {};
  std::vector<std::string> different_results = {};  // The kernels that compute something else.
};

struct Disassembled {
  Status status = Status::kClean;
  std::string error;
  std::string text;
};

// `code` is assembly text, a listing or a binary. Fix takes no listing, and gives assembly for a binary.
inline Verified Verify(std::string_view code, const Options& options = {});
inline Fixed Fix(std::string_view code, const Options& options = {});
inline Simulated Simulate(std::string_view code, const Options& options = {}, const Launch& launch = {});
inline Ran Run(std::string_view code, const Options& options = {}, const Launch& launch = {});
inline Diffed Diff(std::string_view before, std::string_view after, const Options& options = {},
                   const Launch& launch = {});
inline Disassembled Disassemble(std::string_view code, const Options& options = {});

inline std::string_view Version();

}  // namespace wavecnt::v1

#include "inline_calls.h"  // IWYU pragma: export
