// Runs both versions of a kernel on the same data, and compares what they store.
#pragma once

#include <string>

#include "driver/function_pairs.h"
#include "reports/diff/diff_report.h"

namespace wavecnt::inline driver {

// The pairs of one diff share a limit on the work, so that a large library takes little longer than it did to read.
class ResultComparer {
 public:
  // `options` are the kernel's own. Throws InputError or StatementError for a buffer that cannot be loaded.
  ComparedResults Compare(const FunctionPair& pair, const Options& options);

  // For two versions that are known to differ. Where made-up floats show nothing, as in a kernel that reads counts
  // from memory, it tries small integers.
  ComparedResults CompareOnAnyData(const Side& before, const Side& after, const Options& options);

  // Throws StatementError if buffers were given, and fitted none of the kernels that were to run.
  void Finish() const;

 private:
  ComparedResults RunBoth(const Side& before, const Side& after, const Options& options, bool on_integers = false);

  size_t kernels_ = 0;
  uint64_t instructions_ = 0;
  bool has_used_buffers_ = false;
  std::string misfit_;
};

}  // namespace wavecnt::inline driver
