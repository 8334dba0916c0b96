#include "analysis/extents.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "kernel/wording.h"

namespace wavecnt::inline analysis {
namespace {

uint32_t EndOfExtent(const Program& program, size_t function) {
  return function + 1 < program.functions.size() ? program.functions[function + 1].entry()
                                                 : static_cast<uint32_t>(program.instructions.size());
}

// Words may be a table. They are taken for code if they jump or end, or if a binary's lead on into its function.
bool IsCode(const Program& program, uint32_t begin, uint32_t end, bool leads_on) {
  return std::any_of(
      &program.instructions[begin], &program.instructions[end - 1] + 1, [&](const Instruction& instruction) {
        if (IsFiller(instruction) || instruction.op->unit == Unit::kUnknown) return false;
        return instruction.op->flow != Flow::kNext || (program.is_binary() ? leads_on : !instruction.is_data);
      });
}

void AddUnreached(const Program& program, uint32_t begin, uint32_t end, Function& function) {
  uint32_t labelled = kNowhere;
  bool has_labelled_work = false;
  for (uint32_t at = begin; at < end; ++at) {
    const Instruction& instruction = program.instructions[at];
    if (labelled == kNowhere && !instruction.is_fill && program.IsLabelled(at)) labelled = at;
    if (IsFiller(instruction) || instruction.op->unit == Unit::kUnknown) continue;
    ++function.unreached;
    has_labelled_work = has_labelled_work || labelled != kNowhere;
  }
  if (!has_labelled_work) return;
  function.unreached_labels.push_back({labelled, fmt::format("no path leads to {}, so its code is not checked",
                                                             Demangled(JumpName(program, labelled)))});
}

}  // namespace

bool IsFiller(const Instruction& instruction) {
  const Operation& op = *instruction.op;
  return instruction.is_fill || op.IsPadding() || op.Is(Special::kCodeEnd) || op.Is(Special::kSetRegister);
}

void FindUnreachedCode(const std::vector<uint8_t>& reached, Program& program) {
  for (size_t index = 0; index < program.functions.size(); ++index) {
    Function& function = program.functions[index];
    const auto limit = reached.begin() + EndOfExtent(program, index);
    for (auto run = std::find(reached.begin() + function.entry(), limit, 0); run != limit;) {
      const auto begin = static_cast<uint32_t>(run - reached.begin());
      uint32_t end = begin + 1;
      while (end < EndOfExtent(program, index) && reached[end] == 0 &&
             program.instructions[end].is_data == program.instructions[begin].is_data)
        ++end;
      if (IsCode(program, begin, end, end < EndOfExtent(program, index) && reached[end] != 0))
        AddUnreached(program, begin, end, function);
      run = std::find(reached.begin() + end, limit, 0);
    }
    // A jump that is not followed may be what reaches them, and is reported itself.
    const auto is_lost = [&](const Block& block) {
      return program.instructions[block.end - 1].transfer == Transfer::kUnknown;
    };
    if (std::ranges::any_of(function.blocks, is_lost)) function.unreached_labels.clear();
  }
}

void SpreadVariance(Program& program) {
  for (size_t function = 0; function < program.functions.size(); ++function) {
    const uint32_t entry = program.functions[function].entry();
    const std::span<Instruction> extent =
        std::span(program.instructions).subspan(entry, EndOfExtent(program, function) - entry);
    if (std::ranges::all_of(extent, [](const Instruction& i) { return i.variance == Variance::kNone; })) continue;
    for (auto label = std::ranges::upper_bound(program.labels, entry, {}, &Label::instruction);
         label != program.labels.end() && label->instruction < EndOfExtent(program, function); ++label) {
      Instruction& instruction = program.instructions[label->instruction];
      if (instruction.variance == Variance::kNone) instruction.variance = Variance::kConditional;
    }
  }
}

}  // namespace wavecnt::inline analysis
