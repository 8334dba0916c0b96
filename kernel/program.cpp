#include "kernel/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace wavecnt::inline kernel {
namespace {

// Labels for debug information come last.
int FunctionRank(const Label& label) {
  if (label.is_function) return 4;
  if (label.is_global) return 3;
  if (label.name.empty() || label.name.starts_with(".Ltmp") || label.name.starts_with(".Lfunc_")) return 0;
  return label.name.starts_with(".L") ? 1 : 2;
}

int JumpRank(const Label& label) { return FunctionRank(label) == 0 ? 0 : 5 - FunctionRank(label); }

const Label* BestLabel(const Program& program, uint32_t instruction, int (*rank)(const Label&)) {
  const Label* best = nullptr;
  auto label = std::ranges::upper_bound(program.labels, program.instructions[instruction].address, {}, &Label::address);
  while (label != program.labels.begin() && std::prev(label)->instruction == instruction) {
    --label;
    if (!label->name.empty() && (best == nullptr || rank(*label) > rank(*best))) best = &*label;
  }
  return best;
}

}  // namespace

const Operation* Program::Add(Operation op) {
  op.form = static_cast<uint32_t>(forms.size());
  traits |= op.traits;
  specials.Add(op.special);
  units.Add(op.unit);
  return forms.emplace_back(AddOfSameForm(std::move(op)));
}

const Operation* Program::AddOfSameForm(Operation&& op) {
  op.id = static_cast<uint32_t>(operations.size());
  op.touched = {};
  for (const Operand& operand : op.operands) {
    op.touched.Add(operand.registers);
    if (operand.indexed) op.touched = {UINT64_MAX, UINT64_MAX};
  }
  return &operations.Add(std::move(op));
}

const Operation* Program::Unknown(size_t size) {
  const Operation*& known = unknown_.at(size - 1);
  if (known != nullptr) return known;
  Operation op;
  op.size = static_cast<uint8_t>(size);
  return known = Add(std::move(op));
}

Label Program::UnnamedEntry(uint64_t address) const {
  return {.name = fmt::format("<{:#x}>", link->ShownAddress(address)), .address = address, .is_global = true};
}

void Program::PlaceLabels() {
  std::ranges::stable_sort(labels, {}, &Label::address);
  std::set<std::string_view> kernels;
  for (const Descriptor& descriptor : link->descriptors) kernels.insert(descriptor.name);
  uint32_t near = 0;
  for (Label& label : labels) {
    label.instruction = InstructionAt(label.address, near);
    if (label.instruction != kNowhere) near = label.instruction;
    label.is_function = label.is_function || kernels.contains(label.name);
  }
  std::erase_if(labels, [](const Label& label) { return label.instruction == kNowhere; });
}

std::span<const uint32_t> Program::TargetsOf(uint32_t instruction) const {
  if (const auto table = jump_tables.find(instruction); table != jump_tables.end()) return table->second;
  const uint32_t& only = instructions[instruction].target;
  return {&only, only == kNowhere ? 0U : 1U};
}

const Function* Program::FunctionAround(uint32_t instruction) const {
  const auto after = std::ranges::upper_bound(functions, instruction, {}, &Function::entry);
  return after == functions.begin() ? nullptr : &*std::prev(after);
}

const Function* Program::FunctionStartingAt(uint32_t instruction) const {
  const Function* function = FunctionAround(instruction);
  return function != nullptr && function->entry() == instruction ? function : nullptr;
}

uint32_t Program::InstructionAt(uint64_t address, uint32_t near) const {
  size_t first = near;
  size_t last = near;
  for (size_t step = 8; first > 0 && instructions[first].address >= address; step *= 4) first -= std::min(first, step);
  for (size_t step = 8; last < instructions.size() && instructions[last].address < address; step *= 4) last += step;
  const auto found =
      std::ranges::lower_bound(instructions.begin() + static_cast<ptrdiff_t>(first),
                               instructions.begin() + static_cast<ptrdiff_t>(std::min(last, instructions.size())),
                               address, {}, &Instruction::address);
  if (found == instructions.end() || !SameSection(found->address, address)) return kNowhere;
  if (found != instructions.begin() && std::prev(found)->NextAddress() > address) return kNowhere;
  return static_cast<uint32_t>(found - instructions.begin());
}

bool Program::RunsStraight(uint32_t first, uint32_t last) const {
  while (last > first && !instructions[last].is_target) --last;
  return last == first;
}

const Annotation& Program::EntryAnnotation(uint32_t entry) const {
  const auto is_about_function = [](const Annotation& said) {
    return said.kernel || said.callable || !said.arguments.empty();
  };
  while (!is_about_function(annotation(entry)) && op(entry).IsPadding() && Following(entry) != kNowhere &&
         !instructions[entry + 1].is_declared)
    ++entry;
  return annotation(entry);
}

const Label* Program::LabelOf(uint32_t instruction) const { return BestLabel(*this, instruction, FunctionRank); }

bool Program::IsLabelled(uint32_t instruction) const {
  return std::ranges::any_of(std::ranges::equal_range(labels, instruction, {}, &Label::instruction),
                             [](const Label& label) { return label.is_numbered || FunctionRank(label) > 0; });
}

const Label* Program::JumpLabelOf(uint32_t instruction) const { return BestLabel(*this, instruction, JumpRank); }

}  // namespace wavecnt::inline kernel
