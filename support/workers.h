// A number of threads, shared by loops that may nest: files, their code objects, and their functions.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace wavecnt::inline support {

// Those that this process may use.
unsigned UsableCores();

class Workers {
 public:
  // The caller's thread is one of them. 0 means one for each core that this process may use.
  explicit Workers(unsigned threads);

  // Calls `work` with each number below `count`. Before each call it takes on any thread that has fallen idle.
  // If some calls throw, it throws what the one with the least number did.
  void ForEach(size_t count, const std::function<void(size_t)>& work);

 private:
  class Loop;

  std::atomic<int> idle_;
};

}  // namespace wavecnt::inline support
