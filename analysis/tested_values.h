// A wave's scalar values. One that is not known has a name instead, made from how it was computed, so that a guessed
// branch can agree with an earlier test of the same value.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <optional>

#include "analysis/scalar_values.h"

namespace wavecnt {

class TestedValues {
 public:
  TestedValues();

  ScalarValues& known() { return known_; }
  void Execute(const Operation& op, uint64_t next_address);
  void ForgetAll();

  // How an earlier guess about the same value decides this branch.
  std::optional<bool> Recall(const Operation& branch) const;
  void Remember(const Operation& branch, bool taken);

 private:
  struct Name {
    uint64_t id = 0;
    bool negated = false;
    bool is_flag = false;  // Zero or not is all that it says: SCC, or a uniform lane mask.
  };

  Name SourceName(const Operation& op, int index) const;
  Name ComparisonName(const Operation& op) const;
  std::optional<Name> FlagName(const Operation& op) const;
  Name ResultName(const Operation& op);

  ScalarValues known_;
  std::array<Name, kScalarRegisterCount> names_;
  absl::flat_hash_map<uint64_t, bool> is_set_;
  uint64_t fresh_ = 0;
};

}  // namespace wavecnt
