// The program is loaded when a kernel first needs it, and each thread then has a copy.
#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "emulator/loaded_program.h"
#include "emulator/run_kernel.h"

namespace wavecnt::inline driver {

class LoadedCopies {
 public:
  explicit LoadedCopies(const Program& program) : program_(program) {}

  // A text must have been read with `is_to_run`.
  bool can_run() const { return program_.is_binary() || !program_.link->plain_text.empty(); }

  // Whether loading has been tried, and has failed.
  bool HasFailed() {
    const std::scoped_lock lock(mutex_);
    return was_loaded_ && !first_;
  }

  // Does nothing for a program that cannot be run. Throws InputError.
  template <typename Work>
  void Lend(const Work& work) {
    if (!can_run()) return;
    std::list<LoadedProgram> own;
    {
      const std::scoped_lock lock(mutex_);
      if (std::exchange(was_loaded_, true) && !first_) return;
      if (!first_) first_.emplace(program_);
      if (idle_.empty()) idle_.emplace_back(*first_);
      own.splice(own.end(), idle_, idle_.begin());
    }
    work(own.front());
    const std::scoped_lock lock(mutex_);
    idle_.splice(idle_.end(), own);
  }

 private:
  const Program& program_;
  std::mutex mutex_;
  bool was_loaded_ = false;
  std::optional<LoadedProgram> first_;
  std::list<LoadedProgram> idle_;
};

}  // namespace wavecnt::inline driver
