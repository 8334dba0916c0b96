#include "analysis/aperture.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/dataflow.h"
#include "kernel/metadata.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int64_t kQueueOffsetOfAperture = 0x40;

std::vector<int64_t> OffsetsOfArguments(const KernelMetadata* metadata, std::string_view kind) {
  std::vector<int64_t> offsets;
  for (size_t index = 0; metadata != nullptr && index < metadata->arguments.size(); ++index) {
    if (metadata->arguments[index].kind == kind) offsets.push_back(metadata->arguments[index].offset);
  }
  return offsets;
}

// In the queue or in the arguments.
std::vector<int64_t> OffsetsOfAperture(const Function& function, const KernelMetadata* metadata) {
  std::vector<int64_t> offsets = OffsetsOfArguments(metadata, "hidden_shared_base");
  if (!offsets.empty()) {
    // A callee is given a pointer to the hidden arguments.
    const auto is_hidden = [](const KernelArgument& argument) { return argument.kind.starts_with("hidden_"); };
    offsets.push_back(offsets.front() - std::ranges::find_if(metadata->arguments, is_hidden)->offset);
  }
  if (function.descriptor && function.descriptor->queue_pointer) offsets.push_back(kQueueOffsetOfAperture);
  return offsets;
}

bool LoadsAnyOf(const Target& target, const Operation& op, const std::vector<int64_t>& offsets) {
  // By the dword: the scalar cache ignores an address's low bits, and a narrow load may take a part of the value.
  const int64_t first = ScalarOffsetBytes(target, op) & ~int64_t{3};
  const int64_t end = first + std::max<int64_t>(op.access_bytes, 4);
  return std::ranges::any_of(offsets, [&](int64_t offset) { return first <= offset && offset < end; });
}

// Follows a pointer that the kernel is launched with, for as long as its registers may hold it.
struct LaunchPointerProblem {
  using State = uint8_t;  // A bit for each half.

  static State Entry() { return 3; }
  static bool Join(State& into, State from) {
    const auto either = static_cast<State>(into | from);
    return std::exchange(into, either) != either;
  }

  void Transfer(const Block& block, State& held) {
    for (uint32_t at = block.begin; at < block.end && held != 0; ++at) {
      const Operation& op = program.op(at);
      const bool is_harmless = op.IsSmem() && op.Has(Trait::kLoad) && op.Find(Role::kOffset).empty() &&
                               op.Find(Role::kAddress) == Registers(first, 2) &&
                               !LoadsAnyOf(program.target, op, offsets);
      const kernel::Transfer transfer = program.instructions[at].transfer;
      const bool leaves = !kLocalTransfers.Has(transfer) && transfer != kernel::Transfer::kEnd;
      const bool is_indexed = std::ranges::any_of(op.operands, &Operand::indexed) && op.IsSalu();
      for (int half = 0; half < 2; ++half) {
        if ((held >> half & 1) == 0) continue;
        may_lead_there = may_lead_there || leaves || is_indexed || (op.Reads(Registers(first + half)) && !is_harmless);
        if (op.Writes(Registers(first + half))) held &= static_cast<State>(~(1 << half));
      }
    }
  }

  const Program& program;
  int first;
  std::vector<int64_t> offsets;
  bool may_lead_there = false;
};

bool MayLeadTo(const Program& program, const Function& function, std::optional<int> pointer,
               std::vector<int64_t> offsets) {
  if (!pointer || offsets.empty()) return false;
  LaunchPointerProblem problem = {program, *pointer, std::move(offsets)};
  Solve(function.blocks, problem);
  return problem.may_lead_there;
}

}  // namespace

bool ReadsAperture(const Program& program, const Function& function) {
  constexpr int kMemoryBases = 15;
  const std::vector<int64_t> offsets = OffsetsOfAperture(function, MetadataOf(program, function));
  return program.HasOperation(function, [&](const Operation& op) {
    // Before gfx11 it may also come from a hardware register.
    if (op.Is(Special::kGetRegister))
      return HardwareRegister(op).id == kMemoryBases && !program.target.Has(Capability::kHalfRegisters);
    return op.IsSmem() ? LoadsAnyOf(program.target, op, offsets) : op.Has(Trait::kReadsLdsAperture);
  });
}

bool MayLearnAperture(const Program& program, const Function& function) {
  if (!function.descriptor || ReadsAperture(program, function)) return true;
  const KernelMetadata* metadata = MetadataOf(program, function);
  std::vector<int64_t> in_arguments = OffsetsOfArguments(metadata, "hidden_shared_base");
  for (const int64_t offset : OffsetsOfArguments(metadata, "hidden_queue_ptr")) {
    if (program.target.Has(Capability::kApertureInQueue)) in_arguments.push_back(offset);
  }
  return MayLeadTo(program, function, function.descriptor->queue_pointer, {kQueueOffsetOfAperture}) ||
         MayLeadTo(program, function, function.descriptor->kernarg_pointer, std::move(in_arguments));
}

bool MayMistakeFlatForGlobal(const Program& program, const Function& function) {
  return program.target.flat_is_global && program.target.Has(Capability::kApertureInQueue) &&
         program.HasOperation(function, [](const Operation& op) { return op.Has(Trait::kGenericFlat); }) &&
         MayLearnAperture(program, function);
}

}  // namespace wavecnt::inline analysis
