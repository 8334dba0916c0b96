// Reads the ui_output_* folder that rocprofv3 writes for a thread trace. A folder is one dispatch, of which each shader
// engine has traced one compute unit.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/listener.h"

namespace wavecnt::inline traces {

struct TraceRow {
  std::string text;    // An instruction, or "; name" before a kernel's first.
  std::string source;  // "path:line", or empty.
  int64_t object = 0;
  uint64_t address = 0;

  bool is_heading() const { return text.starts_with(';'); }
};

struct TraceRecord {
  Cycle issue = 0;    // For a wait, a nop or a barrier, when it let the wave go.
  Cycle stalled = 0;  // Since the instruction before it ended.
  uint32_t row = 0;
};

struct TracedWave {
  Cycle begin = 0;
  Cycle end = 0;
  int simd = 0;
  int slot = 0;
  std::vector<TraceRecord> records = {};  // None if it was on the unit, and was not traced.
};

struct EngineTrace {
  int engine = 0;
  std::vector<TracedWave> waves;  // In the order of their launch.
  std::optional<double> clock_mhz;
  size_t unmatched = 0;  // Waves that were traced, and that rocprofv3 could not match to the code.
};

// All its functions throw InputError.
class ThreadTrace {
 public:
  using OnRead = std::function<void(const std::string&)>;

  // `path` may also be the folder around a single trace. `on_read` is told of each file, if it is not empty.
  ThreadTrace(const std::string& path, OnRead on_read);

  const std::filesystem::path& folder() const { return folder_; }
  int generation() const { return generation_; }  // 9 for gfx9.
  const std::vector<TraceRow>& rows() const { return rows_; }
  std::vector<int> engines() const;
  EngineTrace Read(int engine) const;

  // The file in the folder or beside it whose name ends so, if there is one.
  std::optional<std::filesystem::path> FileBeside(std::string_view ending) const;

 private:
  template <typename Use>
  void WithFile(const std::string& name, const Use& use) const;
  void AddUntraced(int64_t unit, EngineTrace& trace) const;

  std::filesystem::path folder_;
  OnRead on_read_;
  int generation_ = 0;
  std::vector<TraceRow> rows_;
  std::map<int, std::vector<std::string>> wave_files_;  // By engine.
};

}  // namespace wavecnt::inline traces
