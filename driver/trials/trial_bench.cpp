#include "driver/trials/trial_bench.h"

#include "analysis/call_trees.h"

namespace wavecnt::inline driver {

TrialBench::Prepared& TrialBench::Prepare(uint32_t function) {
  std::unique_ptr<Prepared>& prepared = kernels_[function];
  if (prepared == nullptr) {
    prepared = std::make_unique<Prepared>();
    prepared->with_callees = WithCallees(program_, program_.functions[function]);
  }
  return *prepared;
}

const Function& TrialBench::CodeOf(uint32_t function) {
  const std::optional<Function>& with_callees = Prepare(function).with_callees;
  return with_callees ? *with_callees : program_.functions[function];
}

const TrialKernel& TrialBench::KernelOf(uint32_t function) {
  std::optional<TrialKernel>& kernel = Prepare(function).kernel;
  return kernel ? *kernel : kernel.emplace(program_, program_.functions[function], CodeOf(function));
}

}  // namespace wavecnt::inline driver
