// Most instructions of a program differ from an earlier one in their register numbers alone. LLVM's parser would take
// most of a run, so such a statement is answered from the earlier one.
//
// Two statements have one form only if the assembler's checks cannot tell them apart: each register has the same
// alignment, the same side of 128, and the same overlaps with the others.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <optional>
#include <string>
#include <string_view>

#include "models/operation.h"

namespace wavecnt::inline kernel {

class StatementForms {
 public:
  // What the statement does, if one of its form has been remembered.
  std::optional<Operation> Find(std::string_view statement);

  // For the statement that Find was last given, which must use no symbol. `op` must outlive this.
  void Remember(const Operation& op);

 private:
  struct Form {
    const Operation* model = nullptr;
    absl::InlinedVector<int8_t, 16> register_of;  // For each operand; negative if it is not named by number.
  };

  bool Describe(std::string_view statement);
  bool TakeRegisters(std::string_view& text, bool is_dual);

  absl::flat_hash_map<std::string, Form> forms_;
  std::string key_;  // Empty if the statement has no form.
  absl::InlinedVector<RegisterRange, 12> registers_;
};

}  // namespace wavecnt::inline kernel
