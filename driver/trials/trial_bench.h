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

  // These two are of a kernel with a descriptor, and are made when they are first wanted. The first has its callees.
  const Function& CodeOf(uint32_t function);
  const TrialKernel& KernelOf(uint32_t function);

  // Gives what `try_kernel` does, but an empty result at once if the same kernel has had one before.
  template <typename Try>
  auto UnlessFruitless(TrialKind kind, uint32_t function, const Try& try_kernel) -> decltype(try_kernel()) {
    const std::optional<KernelIdentity> identity =
        fruitless_ == nullptr ? std::nullopt : KernelIdentity::Of(program_, program_.functions[function]);
    if (identity && fruitless_->Has(kind, *identity)) return {};
    auto result = try_kernel();
    if (identity && result.empty()) fruitless_->Add(kind, *identity);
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
