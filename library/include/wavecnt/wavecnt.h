// Verifies, repairs and simulates AMD GPU code in memory. It needs C++17, and exposes nothing of LLVM, so a program
// that carries its own LLVM can link it.
//
// Bad input gives kBadInput and a message; nothing is thrown for it. Any threads may call these at once.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#define WAVECNT_API __attribute__((visibility("default")))

namespace wavecnt::v1 {

// The numbers are the program's exit codes.
enum class Status : uint8_t { kClean = 0, kFault = 1, kBadInput = 2, kUnchecked = 3 };

// Each is as the command-line option of the same name.
struct Options {
  std::string name = "<buffer>";  // For messages. Included files are also sought beside it.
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
};

struct Finding {
  std::string rule;
  std::string severity;
  std::string function;
  uint32_t line = 0;  // 0 in a binary.
  uint64_t address = 0;
  uint32_t producer_line = 0;  // 0 if there is none.
  std::string message;
  std::string fix;  // Instructions, one to a line.
};

struct Verified {
  Status status = Status::kClean;
  std::string error;
  std::vector<Finding> findings;
  std::string report;
};

struct Fixed {
  Status status = Status::kClean;
  std::string error;
  std::string text;
  int inserted = 0;
  int changed = 0;
  int removed = 0;
  std::vector<Finding> remaining;
};

struct Launch {
  int waves = 0;  // For each SIMD. 0 leaves these two to the kernel's descriptor and metadata.
  int workgroup_size = 0;
  std::map<std::string, uint64_t> trips;      // By a loop's label.
  std::map<std::string, uint64_t> arguments;  // By name or byte offset.
  std::string model;                          // The text of a --model file.
};

struct Kernel {
  std::string name;
  std::string target;
  int64_t cycles = 0;
  int64_t instructions = 0;
  std::map<std::string, int64_t> stalls;  // Cycles by cause.
};

struct Simulated {
  Status status = Status::kClean;
  std::string error;
  std::vector<Kernel> kernels;
  std::string report;
};

// `code` is assembly text, a listing or a binary. Fix takes assembly text only.
WAVECNT_API Verified Verify(std::string_view code, const Options& options = {});
WAVECNT_API Fixed Fix(std::string_view code, const Options& options = {});
WAVECNT_API Simulated Simulate(std::string_view code, const Options& options = {}, const Launch& launch = {});

WAVECNT_API std::string_view Version();

}  // namespace wavecnt::v1
