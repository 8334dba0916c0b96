// Carries into the program what other settings would change outside its functions: the target, the descriptors, the
// metadata, and who else uses its code. A conditional that only defines symbols and macros changes nothing by itself.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>

#include "kernel/program.h"
#include "kernel/text/preprocessor.h"

namespace wavecnt::inline kernel {

class OtherSettings {
 public:
  OtherSettings(Preprocessor& preprocessor, Program& program) : preprocessor_(preprocessor), program_(program) {}

  // Each is for the statement that the preprocessor has just given.
  void OnTarget(std::string_view statement);
  void OnBlockStart();
  void OnMetadataEnd();
  void OnDescriptor(std::string_view kernel);
  void OnField(std::string_view statement);

  // Once the instructions and labels are in. Each label that is named out of sight is added to the symbols' offsets,
  // and so is each kernel whose descriptor varies. If the target does, every instruction varies.
  void Finish(bool is_preprocessed);

 private:
  bool IsRewritten(std::string_view statement) const;

  Preprocessor& preprocessor_;
  Program& program_;
  VarianceTracker::Counts seen_;  // At the last statement of the open block.
  bool was_rewritten_ = false;
  std::string kernel_;
  absl::flat_hash_set<std::string> varying_kernels_;
  bool target_varies_ = false;
};

}  // namespace wavecnt::inline kernel
