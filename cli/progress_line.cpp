#include "cli/progress_line.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace wavecnt::inline cli {
namespace {

constexpr std::chrono::milliseconds kQuietStart{700};
constexpr std::chrono::milliseconds kInterval{100};

void Show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

ProgressLine::ProgressLine()
    : on_terminal_(isatty(STDERR_FILENO) != 0), next_(std::chrono::steady_clock::now() + kQuietStart) {}

ProgressLine::~ProgressLine() {
  if (shown_ > 0) Show("\r" + std::string(shown_, ' ') + "\r");
}

void ProgressLine::Update(const std::function<std::string()>& text) {
  if (!on_terminal_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + kInterval;
  std::string line = text();
  line.resize(std::max(line.size(), shown_), ' ');
  Show("\r" + line);
  shown_ = line.size();
}

}  // namespace wavecnt::inline cli
