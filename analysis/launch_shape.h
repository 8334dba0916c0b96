// The shape of the workgroups that a kernel is checked or simulated with.
#pragma once

#include <cstdint>
#include <optional>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

enum class ShapeSource : uint8_t {
  kStated,   // By the metadata, or by the user.
  kLargest,  // The kernel has one dimension, and its author has set a limit.
  kGuessed,
};

struct ShapeRequest {
  std::optional<WorkgroupShape> given;  // By the user. A shape that the kernel requires comes first,
  std::optional<int> threads = {};      // ... unless the number of threads is settled already, and is another.
};

struct ChosenShape {
  WorkgroupShape shape = {1, 1, 1};
  ShapeSource source = ShapeSource::kGuessed;
};

// Where none is stated it is one row, or nearly square if the kernel reads a second id. `metadata` may be null.
ChosenShape ChooseShape(const Program& program, const Function& function, const KernelMetadata* metadata,
                        const ShapeRequest& request);

}  // namespace wavecnt::inline analysis
