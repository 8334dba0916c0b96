// One kernel, what is stated of its launch, and the launches that can be made up for the rest.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/launch_shape.h"
#include "driver/run/made_up_data.h"
#include "driver/trials/steering.h"
#include "verifier/finding.h"

namespace wavecnt::inline driver {

// A made-up number. Most are relative to the workgroup, so that one choice suits every shape.
struct MadeUpNumber {
  enum class Unit : uint8_t {
    kOne,
    kRow,      // The workgroup's first side.
    kThreads,  // All of its threads.
    kSpan,     // What it takes at a time: its threads if it has one row, and else two rows.
    kPair,     // The same, in both halves of an argument that may be two integers.
    kFloat,
  };

  double count = 0;
  Unit unit = Unit::kOne;

  bool operator==(const MadeUpNumber&) const = default;
};

struct MadeUpLaunch {
  WorkgroupShape shape = {1, 1, 1};
  GridPoint grid = {1, 1, 1};
  std::map<size_t, MadeUpNumber> scalars;  // These two are by parameter, and have those that the user has not given.
  std::map<size_t, MadeUpData> data;
  bool has_all_lds = false;  // It is given as much dynamic LDS as there is.

  bool operator==(const MadeUpLaunch&) const = default;
};

enum class DynamicLds : uint8_t {
  kSettled,  // The user has given its size, or the metadata shows that there is none.
  kUsed,
  kPossible,  // The kernel has LDS of its own, and nothing says whether it takes more.
};

class TrialKernel {
 public:
  // `code` is the kernel with its callees, and must outlive this.
  TrialKernel(const Program& program, const Function& kernel, const Function& code);

  const Program& program() const { return program_; }
  const Function& function() const { return kernel_; }
  const Function& code() const { return code_; }
  const Steering& steering() const { return steering_; }
  const std::vector<KernelParameter>& parameters() const { return signature_.parameters(); }
  uint32_t own_lds_bytes() const { return static_cast<uint32_t>(kernel_.descriptor->lds_bytes); }
  bool uses_lds() const { return uses_lds_; }
  DynamicLds dynamic_lds() const { return dynamic_lds_; }
  const std::vector<WorkgroupShape>& shapes() const { return shapes_; }
  bool is_shape_stated() const { return is_shape_stated_; }
  bool is_grid_stated() const { return settings_.grid.has_value(); }
  // The most threads, if its author has said.
  std::optional<int> authors_limit() const { return authors_limit_; }

  MadeUpLaunch FirstLaunch() const;
  // On each side of what the kernel compares the parameter with.
  std::vector<MadeUpNumber> ValuesForBranches(size_t index) const;
  KernelLaunch Realise(const MadeUpLaunch& launch) const;
  ShowingRun Describe(const MadeUpLaunch& launch) const;
  // Whether anything that was made up reaches a branch, a mask or an address in LDS.
  bool IsSteeredByGuess(const MadeUpLaunch& launch) const;

 private:
  void FindShapes();
  bool HasArgument(std::string_view kind) const;
  DynamicLds FindDynamicLds() const;
  bool RestsOnGrid(const MadeUpLaunch& launch) const;
  uint32_t DynamicBytes(const MadeUpLaunch& launch) const;
  std::string ValueText(const MadeUpLaunch& launch, size_t parameter) const;

  const Program& program_;
  const Function& kernel_;
  const Function& code_;
  const KernelMetadata* metadata_;
  LaunchSettings settings_;
  KernelSignature signature_;
  Steering steering_;
  ArgumentBytes given_;
  bool uses_lds_;
  DynamicLds dynamic_lds_;
  std::vector<WorkgroupShape> shapes_;
  bool is_shape_stated_ = false;
  std::optional<int> authors_limit_;
};

}  // namespace wavecnt::inline driver
