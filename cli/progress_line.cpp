#include "cli/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace wavecnt::inline cli {
namespace {

constexpr std::chrono::milliseconds kQuietStart{700};
constexpr std::chrono::milliseconds kInterval{100};

void Show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

ProgressLine::ProgressLine(double total_bytes)
    : total_(total_bytes),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + kQuietStart) {}

ProgressLine::~ProgressLine() {
  if (shown_ > 0) Show("\r" + std::string(shown_, ' ') + "\r");
}

void ProgressLine::Add(double bytes) {
  if (!on_terminal_ || total_ == 0) return;
  const std::scoped_lock lock(mutex_);
  done_ += bytes;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + kInterval;
  const std::string line = fmt::format("checking: {:3.0f}% of {:.1f} MB", 100 * done_ / total_, total_ / 1e6);
  Show("\r" + line);
  shown_ = line.size();
}

}  // namespace wavecnt::inline cli
