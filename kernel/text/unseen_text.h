// What the text that is skipped would do under another setting, to the text that is not:
//
//     .ifdef DEBUG
//       s_call_b64 s[20:21], sub    ; `sub` has a caller that is in no graph
//     .endif
//
// It cannot be assembled, so only its names are followed, through the macros, symbols and files that it uses.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "kernel/source.h"

namespace wavecnt::inline kernel {

struct UnseenEffects {
  bool has_code = false;  // Or data, or a descriptor: anything but definitions.
  bool may_change_target = false;
  absl::flat_hash_set<std::string> names;
  std::vector<std::string> patterns;  // Of the names that a macro puts together.

  bool Names(const std::string& label) const;
};

class UnseenText {
 public:
  // For what is assembled: a line of a macro's body or an assignment, the use of a macro, and the choice of a target.
  void OnDefinition(std::string_view name, std::string_view code) {
    definitions_[std::string(name)].emplace(std::string(code));
  }
  void OnUse(std::string_view macro, std::string_view code);
  void OnTarget(std::string_view code) { targets_.emplace(std::string(code)); }
  // An #if may skip just the line that opens a macro.
  void OnStatement() { macro_depth_ = 0; }

  // Returns whether it is a statement, and not a part of a macro's definition.
  bool OnSkipped(std::string_view code);
  void OnMissingFile() { has_missing_file_ = true; }
  // Whether control may run out of what has been skipped since the last call.
  bool TakeRunsOn();

  // `is_preprocessed` says whether the sources may have a #define.
  UnseenEffects Effects(const Sources& sources, bool is_preprocessed) &&;

 private:
  using Definitions = absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>>;

  void AddCDefinitions(std::string_view text);

  Definitions definitions_;
  Definitions skipped_macros_;  // Only the lines that the assembled one does not have.
  absl::flat_hash_set<std::string> targets_;
  absl::flat_hash_set<std::string> skipped_;
  std::string open_macro_;
  int macro_depth_ = 0;
  bool has_missing_file_ = false;
  bool runs_on_ = false;
};

}  // namespace wavecnt::inline kernel
