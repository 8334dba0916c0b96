// Notes where the text would assemble differently under other settings, so that nothing is loosened on its strength:
//
//     .if DEBUG
//       s_waitcnt vmcnt(0)
//     .endif
//       s_waitcnt vmcnt(0)    ; needless only while DEBUG is set
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "kernel/source.h"

namespace wavecnt {

class VarianceTracker {
 public:
  void Raise(Variance variance) { pending_ = std::max(pending_, variance); }
  // For a symbol or macro that a flag or conditional text defines.
  void AddVaryingName(std::string_view name) { varying_.emplace(std::string(name)); }
  void OnConditional(std::string_view operands);
  // For every other statement, skipped ones too. Returns whether it uses a varying name.
  bool OnStatement(std::string_view code, bool is_under_conditional);

  // What has been met since the last instruction, for the next.
  Variance Take() { return std::exchange(pending_, statement_varies_ ? Variance::kConditional : Variance::kNone); }

 private:
  absl::flat_hash_set<std::string> varying_;
  Variance pending_ = Variance::kNone;
  bool statement_varies_ = false;
};

}  // namespace wavecnt
