#include "kernel/text/late_expressions.h"

#include <fmt/format.h>

#include "support/scan.h"

namespace wavecnt::inline kernel {

void LateExpressions::AddAssignment(std::string_view operands, SourceLocation location) {
  assigned_at_[std::string(LeadingName(operands))] = location;
}

void LateExpressions::AddSize(std::string_view operands) {
  const std::string_view name = Unquoted(Trim(TakeUntil(operands, ',')));
  if (layout_.InCode() && !operands.empty()) sizes_.push_back({std::string(name), assembler_.Defer(operands), {}});
}

// Data is parsed for its addresses only if it may add a number to one, as a label or two do not.
void LateExpressions::AddData(std::string_view operands, SourceLocation location) {
  if (operands.find_first_of("'\"") != std::string_view::npos) return;
  if (!assembler_.section_name().starts_with(".debug")) {
    AnyName(operands, [&](std::string_view name) {
      named_in_data_.try_emplace(std::string(name), location);
      return false;
    });
  }
  while (!operands.empty()) {
    const std::string_view item = Trim(TakeUntil(operands, ','));
    std::string_view right = item;
    const std::string_view left = TakeUntil(right, '-');
    const auto is_label = [&](std::string_view name) {
      return name == LeadingName(name) && (name.empty() || (!IsDigit(name.front()) && !assembler_.IsVariable(name)));
    };
    if (AnyName(item, [](std::string_view /*name*/) { return true; }) && !(is_label(left) && is_label(right)))
      data_.push_back({"", assembler_.Defer(item), location});
  }
}

void LateExpressions::NoteOffset(const Resolved& resolved, SourceLocation location) {
  if (resolved.offset)
    program_.link->symbol_offsets.push_back({resolved.offset->label, resolved.offset->address, location});
}

// A function that .set defines is a label like any other.
void LateExpressions::ResolveSymbols() {
  for (const std::string& name : layout_.MarkedSymbols()) {
    const std::optional<Resolved> resolved = assembler_.ResolveVariable(name);
    if (!resolved || !resolved->value || !resolved->names_label) continue;
    layout_.AddLabelAt(name, static_cast<uint64_t>(*resolved->value));
    NoteOffset(*resolved, assigned_at_[name]);
  }
  for (const DeferredStatement& size : sizes_) {
    const std::optional<int64_t> bytes = assembler_.Resolve(size.expression, 0).value;
    if (bytes > 0 && static_cast<uint64_t>(*bytes) <= kMaxSectionBytes)
      layout_.SetSize(size.name, static_cast<uint64_t>(*bytes));
  }
  for (const DeferredStatement& item : data_) NoteOffset(assembler_.Resolve(item.expression, 0), item.location);
}

bool LateExpressions::IsBranchTarget(uint64_t address) {
  if (!branch_targets_) {
    branch_targets_.emplace();
    for (const Symbolic& symbolic : symbolic_) {
      if (symbolic.is_branch) branch_targets_->insert(assembler_.Resolve(symbolic.expression, 0).value.value_or(0));
    }
  }
  return branch_targets_->contains(static_cast<int64_t>(address));
}

void LateExpressions::Resolve(const Symbolic& symbolic) {
  Instruction& instruction = program_.instructions[program_.InstructionAt(symbolic.address)];
  Operation& op = program_.operations[instruction.op->id];
  const bool is_literal = !symbolic.is_branch;
  const Resolved resolved = assembler_.Resolve(symbolic.expression, is_literal ? symbolic.address + 4 : 0);
  if (resolved.relocates_number) {
    throw program_.sources->Error(instruction.location,
                                  "this relocation names a number that is set later; set it before its use");
  }
  NoteOffset(resolved, instruction.location);
  instruction.has_symbol = resolved.names_label;
  instruction.pc_relative = resolved.pc_relative;
  if (is_literal) {
    op.constants[symbolic.source] = resolved.value;
  } else if (!resolved.value) {
    throw program_.sources->Error(instruction.location,
                                  fmt::format("the label '{}' is not defined", resolved.undefined));
  } else if (resolved.names_label) {
    op.constants[0] = resolved.value;
  } else {
    op.immediate = static_cast<int32_t>(*resolved.value);
  }
}

void LateExpressions::NoteLabelsInData() {
  for (const Label& label : program_.labels) {
    const auto named = named_in_data_.find(label.name);
    if (named == named_in_data_.end() || program_.instructions[label.instruction].is_data) continue;
    const Label* best = program_.LabelOf(label.instruction);
    if (best == nullptr || !best->is_function)
      program_.link->symbol_offsets.push_back({label.address, label.address, named->second});
  }
}

void LateExpressions::ResolveOperands() {
  for (const Symbolic& symbolic : symbolic_) Resolve(symbolic);
}

}  // namespace wavecnt::inline kernel
