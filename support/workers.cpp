#include "support/workers.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "support/stop_request.h"

namespace wavecnt::inline support {

unsigned UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

// Each thread that runs out of work gives up its place, but for the last, whose place goes back to the caller.
class Workers::Loop {
 public:
  Loop(std::atomic<int>& idle, size_t count, const std::function<void(size_t)>& work)
      : idle_(idle), count_(count), work_(work), failed_(count) {}

  void Run() {
    Work();
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return running_ == 0; });
    lock.unlock();
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void Work() {
    for (size_t index = next_++; index < count_; index = next_++) {
      if (index + 1 < count_) Recruit();
      try {
        ThrowIfStopped();
        work_(index);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (index < failed_) failure_ = std::current_exception();
        failed_ = std::min(failed_, index);
        next_ = count_;
      }
    }
    const std::scoped_lock lock(mutex_);
    if (--running_ > 0) ++idle_;
    finished_.notify_one();
  }

  void Recruit() {
    int idle = idle_.load();
    if (idle == 0 || !idle_.compare_exchange_strong(idle, idle - 1)) return;
    const std::scoped_lock lock(mutex_);
    try {
      helpers_.emplace_back([this, stop = StopScope::Flag()] {
        const StopScope scope(stop);
        Work();
      });
      ++running_;
    } catch (const std::exception&) {
      return;  // The system has no thread to give, so that place stays empty.
    }
  }

  std::atomic<int>& idle_;
  size_t count_;
  const std::function<void(size_t)>& work_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::vector<std::thread> helpers_;
  int running_ = 1;
  size_t failed_;
  std::exception_ptr failure_;
};

Workers::Workers(unsigned threads) : idle_(static_cast<int>(threads == 0 ? UsableCores() : threads) - 1) {}

void Workers::ForEach(size_t count, const std::function<void(size_t)>& work) { Loop(idle_, count, work).Run(); }

}  // namespace wavecnt::inline support
