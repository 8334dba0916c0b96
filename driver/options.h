// What a job is asked to do. Each front fills this in through option_table.h, and adds no logic of its own.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/bytes.h"
#include "kernel/read.h"
#include "models/selection.h"
#include "reports/render_findings.h"
#include "sim/simulate.h"

namespace wavecnt::inline driver {

struct Buffer {
  std::string path;  // For messages, and for finding includes.
  Bytes bytes;
  std::optional<StoredLaunch> stored = {};  // If it comes with the bytes, and not from files beside the path.
};

// The limits on time that set the exit code.
struct TimeLimits {
  std::optional<int64_t> max_cycles;
  std::optional<double> max_slowdown;  // In percent.
};

// Memory of the library's caller.
struct CallerArray {
  std::span<uint8_t> bytes;
  std::string type;  // Of an element, as "f32". Empty for raw bytes.
  bool is_writable = false;
};

// The memory behind the pointer argument of a name, or at a byte offset.
struct BufferSetting {
  std::string name;
  std::string source;  // A path, "zeros:BYTES" or "random:TYPE:COUNT".
  std::optional<CallerArray> array = {};
};

struct SaveSetting {
  std::string name;
  std::string path;
};

struct LaunchData {
  std::vector<BufferSetting> buffers;
  std::vector<SaveSetting> saves;
};

// What a --launches file says of the kernels that match a pattern.
struct LaunchEntry {
  std::string pattern;
  SimulationOptions run;
  LaunchData data;
};

struct Options {
  ReadOptions read;
  std::optional<std::string> kernels;  // A shell pattern.
  std::string format = "text";
  bool colour = false;

  Named enabled;
  Named disabled;
  Named only;  // If it names any, all else is off.
  bool strict = false;
  bool perf = false;  // For a repair, that it also optimises.
  bool assumes_plain = false;
  bool allows_barriers = false;  // A repair may insert them.
  bool allows_fences = false;    // ... or cache operations and cache bits.
  Severity fail_on = Severity::kError;
  bool fails_if_unproven = false;  // A search for races that is not complete fails as an error does.
  Order order = Order::kDefault;
  bool lists_all = false;  // The text report has every finding, and not one for each group.
  unsigned threads = 1;    // 0 for one on each core.
  std::optional<Buffer> baseline;
  std::string new_baseline;  // The path of one that is to record every finding.
  std::string cache;         // The folder that keeps verdicts, if any.
  std::string digest;        // Of the options that were given, without those that only choose how to report.

  SimulationOptions run;
  TimeLimits limits;
  std::optional<Buffer> model;
  std::optional<Buffer> replay;
  std::optional<int> engine;  // Of a trace.
  bool logs_issues = false;
  bool keeps_outlines = false;  // For a comparison.
  bool all_lines = false;
  bool is_summary = false;
  bool gives_advice = true;
  std::shared_ptr<const Device> described_device;  // Keeps what `run.device` points to, if a file describes it.

  LaunchData data;
  std::vector<LaunchEntry> launches;
  uint64_t max_memory = uint64_t{4} << 30;             // For the buffers of one launch.
  std::optional<uint64_t> max_workgroup_instructions;  // In a run on data.
  bool checks_runs = true;
  bool compares_results = true;
  std::optional<double> tolerance;  // For floats, in percent.

  // With what the entries of `launches` that match say of it, where these options are silent.
  Options ForKernel(const std::string& name) const;
  Selection RulesToRun() const;
  Selection RulesToVerify() const;
  Selection RulesToFix() const;
  ReportStyle Style() const;
};

}  // namespace wavecnt::inline driver
