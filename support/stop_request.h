// Lets another thread end a job early, as Ctrl-C does in Python. Each loop that can run for long calls ThrowIfStopped.
#pragma once

#include <exception>
#include <utility>

namespace wavecnt::inline support {

struct JobStopped : std::exception {
  const char* what() const noexcept override { return "the call was stopped"; }
};

// While one lives, its thread's work ends once the flag is not 0. The flag may be null. It is a plain int, since it
// comes through C.
class StopScope {
 public:
  explicit StopScope(const int* flag) : outer_(std::exchange(flag_of_thread, flag)) {}
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope() { flag_of_thread = outer_; }

  // For a thread that is to help this one.
  static const int* Flag() { return flag_of_thread; }

 private:
  static inline thread_local const int* flag_of_thread = nullptr;
  const int* outer_;
};

inline void ThrowIfStopped() {
  const int* flag = StopScope::Flag();
  if (flag != nullptr && __atomic_load_n(flag, __ATOMIC_RELAXED) != 0) throw JobStopped();
}

}  // namespace wavecnt::inline support
