// A line on standard error that says how far a long run has come. It shows on a terminal only, and is wiped at the end.
#pragma once

#include <chrono>
#include <mutex>

namespace wavecnt::inline cli {

class ProgressLine {
 public:
  explicit ProgressLine(double total_bytes);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // Any thread may call it.
  void Add(double bytes);

 private:
  double total_;
  bool on_terminal_;
  std::mutex mutex_;
  double done_ = 0;
  size_t shown_ = 0;  // Characters.
  std::chrono::steady_clock::time_point next_;
};

}  // namespace wavecnt::inline cli
