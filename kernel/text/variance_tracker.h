// Notes where the text would assemble differently under other settings, so that nothing is loosened on its strength:
//
//     .if DEBUG
//       s_waitcnt vmcnt(0)
//     .endif
//       s_waitcnt vmcnt(0)    ; needless only while DEBUG is set
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel/link_data.h"
#include "kernel/source.h"
#include "kernel/text/unseen_text.h"

namespace wavecnt::inline kernel {

class VarianceTracker {
 public:
  // So far. A change in them shows that something varies between two places.
  struct Counts {
    uint64_t raises = 0;
    uint64_t conditionals = 0;
  };

  void Raise(Variance variance) {
    pending_ = std::max(pending_, variance);
    if (variance != Variance::kNone) ++counts_.raises;
  }
  // For a symbol or macro that a flag or conditional text defines.
  void AddVaryingName(std::string_view name) { varying_.emplace(std::string(name)); }

  void OnConditional(std::string_view operands);
  // For every other statement that is assembled. Returns whether it uses a varying name.
  bool OnStatement(std::string_view code, bool is_under_conditional);
  void OnSkipped(std::string_view code, SourceLocation location) { AddNamesDefinedBy(code, &location); }
  // For a line of a body that another setting may run more often, or not at all.
  void OnVaryingBody(std::string_view code) { AddNamesDefinedBy(code, nullptr); }
  void OnMacroLine(std::string_view macro, std::string_view code) {
    macro_lines_[std::string(macro)].emplace_back(code);
    unseen_.OnDefinition(macro, code);
  }

  Counts counts() const { return counts_; }
  bool statement_varies() const { return statement_varies_; }
  // Whether text that another setting assembles has an instruction that renumbers registers; or an s_setreg.
  bool may_renumber() const { return may_renumber_; }
  bool may_set_register() const { return may_set_register_; }
  UnseenText& unseen() { return unseen_; }

  // What has been met since the last instruction, for the next.
  Variance pending() const { return pending_; }
  Variance Take() { return std::exchange(pending_, statement_varies_ ? Variance::kConditional : Variance::kNone); }
  // Their addresses are not set.
  std::vector<SkippedDistance> TakeSkippedDistances() { return std::exchange(distances_, {}); }

 private:
  void AddNamesDefinedBy(std::string_view code, const SourceLocation* skipped_at);
  void NoteDistance(std::string_view code, SourceLocation location);

  absl::flat_hash_set<std::string> varying_;
  absl::flat_hash_set<std::string> settled_;                                // The other names that are defined.
  absl::flat_hash_map<std::string, std::vector<std::string>> macro_lines_;  // Until a use of it has been skipped.
  absl::flat_hash_set<std::string> skipped_macros_;  // Those of them that define a name that they are given.
  std::vector<SkippedDistance> distances_;
  UnseenText unseen_;
  Counts counts_;
  bool has_skipped_get_pc_ = false;  // In this arm.
  Variance pending_ = Variance::kNone;
  bool statement_varies_ = false;
  bool may_renumber_ = false;
  bool may_set_register_ = false;
};

}  // namespace wavecnt::inline kernel
