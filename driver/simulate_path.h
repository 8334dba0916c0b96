// Simulates whatever a path names: a file, Triton's cache, or a folder of rocprofv3.
#pragma once

#include "driver/input.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline driver {

struct KernelFiles {
  std::string path;
  std::vector<Buffer> files;  // One, or those of Triton's cache that the options select, or none for a trace.

  bool is_trace() const { return files.empty(); }
};

absl::StatusOr<KernelFiles> LoadKernelFiles(const std::string& path, const Options& options);
absl::StatusOr<SimulateReport> SimulateFiles(const KernelFiles& input, const Options& options);

// Those two in turn.
absl::StatusOr<SimulateReport> SimulatePath(const std::string& path, const Options& options);

// As LoadBuffer, but a folder of Triton's stands for its one kernel.
absl::StatusOr<Buffer> LoadKernel(const std::string& path);

}  // namespace wavecnt::inline driver
