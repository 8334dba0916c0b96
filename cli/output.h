// Where results and diagnostics go.
#pragma once

#include <absl/status/status.h>

#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "driver/options.h"

namespace wavecnt::inline cli {

// One line on standard error.
void Say(std::string_view line);
void SayLines(std::string_view text);

// Says what went wrong, if anything did. Returns whether all is well.
bool Succeeded(const absl::Status& status);

// Whether a report that goes here would be seen on a terminal that takes colour.
bool WantsColour(const std::string& path);

// "-" or /dev/stdout.
bool IsStandardOutput(const std::string& path);

// By any path or link. The output need not exist yet.
bool IsSameFile(const std::string& output, const std::string& other);

// Whether WriteOutput is likely to succeed, so that long work is not done in vain.
absl::Status CheckWritable(const std::string& path);

// The files that the buffers of any launch are read from.
std::vector<std::string> BufferSourcesOf(const Options& options);

// Keeps a command's outputs from replacing its inputs, or each other. Empty paths are passed over.
class OutputGuard {
 public:
  // It also learns of the files that are included under `read`.
  OutputGuard(std::vector<std::string> outputs, const std::vector<std::string>& inputs, ReadOptions& read);
  OutputGuard(const OutputGuard&) = delete;
  OutputGuard& operator=(const OutputGuard&) = delete;

  // Says what is wrong, if anything is. Ask before reading, and again before writing.
  bool Allows() const;

  // For files that are named only once an input has been read.
  void AddInput(const std::string& path) { inputs_.insert(path); }
  void AddOutput(const std::string& path) { outputs_.push_back(path); }

 private:
  std::vector<std::string> outputs_;
  std::set<std::string> inputs_;
  std::mutex mutex_;
};

// An output that is written piece by piece. Standard output gets the pieces as they come. For a file they gather
// in one that has no name, so that it is still replaced whole or not at all.
class StreamedOutput {
 public:
  explicit StreamedOutput(std::string path) : path_(std::move(path)) {}
  StreamedOutput(const StreamedOutput&) = delete;
  StreamedOutput& operator=(const StreamedOutput&) = delete;
  ~StreamedOutput();

  void Append(std::string_view bytes);
  bool empty() const { return is_empty_; }
  absl::Status Finish();

 private:
  void Flush();

  std::string path_;
  std::string buffer_;
  int spool_ = -1;
  bool is_empty_ = true;
  absl::Status status_;
};

// "-" is standard output. A regular file is replaced whole or not at all, and keeps its mode.
absl::Status WriteOutput(const std::string& path, std::string_view bytes, std::string_view more = {});

}  // namespace wavecnt::inline cli
