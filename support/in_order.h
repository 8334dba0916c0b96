// Hands on the results of numbered jobs in order, though threads finish them in any.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

namespace wavecnt::inline support {

template <typename Result>
class InOrder {
 public:
  // A thread that runs ahead waits while the results that cannot yet be handed on weigh more than `most`.
  InOrder(size_t most, std::function<void(size_t, Result&)> take) : most_(most), take_(std::move(take)) {}

  // Jobs must be started in order. If one throws, the others no longer wait for it.
  template <typename Job, typename Weigh>
  void Run(size_t index, const Job& job, const Weigh& weigh) {
    try {
      Result result = job();
      std::unique_lock lock(mutex_);
      const size_t weight = weigh(result);
      held_weight_ += weight;
      held_.try_emplace(index, std::move(result), weight);
      for (; !held_.empty() && held_.begin()->first == next_; held_.erase(held_.begin())) {
        take_(next_++, held_.begin()->second.first);
        held_weight_ -= held_.begin()->second.second;
      }
      changed_.notify_all();
      changed_.wait(lock, [&] { return held_weight_ <= most_ || has_failed_; });
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      has_failed_ = true;
      changed_.notify_all();
      throw;
    }
  }

 private:
  size_t most_;
  std::function<void(size_t, Result&)> take_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<size_t, std::pair<Result, size_t>> held_;
  size_t held_weight_ = 0;
  size_t next_ = 0;
  bool has_failed_ = false;
};

}  // namespace wavecnt::inline support
