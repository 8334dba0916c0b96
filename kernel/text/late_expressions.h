// The expressions of a text that have a value only once every label has its address.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/mc/assembler.h"
#include "kernel/text/code_layout.h"

namespace wavecnt::inline kernel {

class LateExpressions {
 public:
  LateExpressions(Assembler& assembler, CodeLayout& layout, Program& program)
      : assembler_(assembler), layout_(layout), program_(program) {}

  // A branch's target, or the literal that is source 0 or 1 of the instruction at `address`.
  struct Symbolic {
    uint64_t address;
    Deferred expression;
    int source;
    bool is_branch;
  };
  void AddOperand(const Symbolic& symbolic) { symbolic_.push_back(symbolic); }
  // These take the operands of .size, of a data directive, and of an assignment.
  void AddSize(std::string_view operands);
  void AddData(std::string_view operands, SourceLocation location);
  void AddAssignment(std::string_view operands, SourceLocation location);

  // Before the layout is finished.
  void ResolveSymbols();
  bool IsBranchTarget(uint64_t address);
  // After it. Throws InputError.
  void ResolveOperands();
  // Adds to the symbols' offsets each label within a function that data names.
  void NoteLabelsInData();

 private:
  struct DeferredStatement {
    std::string name;
    Deferred expression;
    SourceLocation location;
  };

  void NoteOffset(const Resolved& resolved, SourceLocation location);
  void Resolve(const Symbolic& symbolic);

  Assembler& assembler_;
  CodeLayout& layout_;
  Program& program_;
  std::vector<Symbolic> symbolic_;
  std::vector<DeferredStatement> sizes_;
  std::vector<DeferredStatement> data_;
  absl::flat_hash_map<std::string, SourceLocation> assigned_at_;
  absl::flat_hash_map<std::string, SourceLocation> named_in_data_;
  std::optional<absl::flat_hash_set<int64_t>> branch_targets_;
};

}  // namespace wavecnt::inline kernel
