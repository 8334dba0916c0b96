// What the made-up launches of one program share: those for LDS, and those for hand-offs.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "driver/trials/fruitless_trials.h"
#include "driver/trials/loaded_copies.h"
#include "driver/trials/trial_kernel.h"

namespace wavecnt::inline driver {

// Threads may share it, if each has functions of its own.
class TrialBench {
 public:
  // `fruitless` may be null.
  TrialBench(const Program& program, FruitlessTrials* fruitless)
      : program_(program),
        copies_(program),
        fruitless_(MayShareTrials(program) ? fruitless : nullptr),
        kernels_(program.functions.size()) {}

  const Program& program() const { return program_; }
  LoadedCopies& copies() { return copies_; }

  // Both need a kernel with a descriptor, and compute their result on first use. CodeOf includes the callees.
  const Function& CodeOf(uint32_t function);
  const TrialKernel& KernelOf(uint32_t function);

  // Calls `try_kernel`, unless an identical kernel has already given an empty result.
  template <typename Try>
  auto UnlessFruitless(TrialKind kind, uint32_t function, const Try& try_kernel) -> decltype(try_kernel()) {
    const std::optional<KernelIdentity> identity =
        fruitless_ == nullptr ? std::nullopt : KernelIdentity::Of(program_, program_.functions[function]);
    if (identity && fruitless_->Has(kind, *identity)) return {};
    auto result = try_kernel();
    // Where the program cannot be loaded nothing has run, and the same kernel in another program must still be tried.
    if (identity && result.empty() && !copies_.HasFailed()) fruitless_->Add(kind, *identity);
    return result;
  }

 private:
  struct Prepared {
    std::optional<Function> with_callees;
    std::optional<TrialKernel> kernel = {};
  };

  Prepared& Prepare(uint32_t function);

  const Program& program_;
  LoadedCopies copies_;
  FruitlessTrials* fruitless_;
  std::vector<std::unique_ptr<Prepared>> kernels_;
};

}  // namespace wavecnt::inline driver
