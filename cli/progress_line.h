// A line on standard error that says how far a long run has come. It shows on a terminal only, and is wiped at the end.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace wavecnt::inline cli {

class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // Any thread may call it. It asks for the text only when it is time to show some.
  void Update(const std::function<std::string()>& text);

 private:
  bool on_terminal_;
  std::mutex mutex_;
  size_t shown_ = 0;  // Characters.
  std::chrono::steady_clock::time_point next_;
};

}  // namespace wavecnt::inline cli
