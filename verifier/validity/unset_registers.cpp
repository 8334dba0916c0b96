// unset-register, where it holds on every path. A run decides the rest.
#include <fmt/core.h>

#include <algorithm>

#include "verifier/validity/taint.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline verifier {
namespace {

// For a register in which the hardware would have put something, had the descriptor asked for it.
std::string AdviceOnInputs(const Program& program, const Descriptor& descriptor, const TaintUse& use) {
  const Target& target = program.target;
  const int reg = use.registers.first;
  if ((reg == kVgpr0 + 1 || reg == kVgpr0 + 2) && use.registers.count == 1 && !target.Has(Capability::kPackedThreadIds))
    return fmt::format("if it is to be a thread's id, set .amdhsa_system_vgpr_workitem_id {}", reg - kVgpr0);
  if (reg >= kSgprCount) return "";
  if (!descriptor.kernarg_pointer && program.op(use.at).IsSmem())
    return "if it is to point to the arguments, set .amdhsa_user_sgpr_kernarg_segment_ptr 1";
  if (target.Has(Capability::kIdsInTrapRegisters) || use.registers.count > 1) return "";
  int next = descriptor.preload_first_sgpr + descriptor.preload_dwords;
  for (size_t side = 0; side < descriptor.workgroup_ids.size(); ++side) {
    next = descriptor.workgroup_ids[side].value_or(next);
    if (next++ == reg)
      return fmt::format("if it is to be the workgroup's id, set .amdhsa_system_sgpr_workgroup_id_{} 1", "xyz"[side]);
  }
  return "";
}

// A register that is read in many places is one mistake, and so is a row of accumulators.
struct UnsetStretch {
  RegisterRange registers;
  TaintUse first_use;
};

std::vector<UnsetStretch> StretchesOf(std::vector<TaintUse> uses) {
  std::ranges::stable_sort(uses, {}, [](const TaintUse& use) { return use.registers.first; });
  std::vector<UnsetStretch> stretches;
  for (const TaintUse& use : uses) {
    const bool may_adjoin = use.registers.IsVector() && use.registers.first != kAgpr0;
    if (stretches.empty() || use.registers.first >= stretches.back().registers.end() + (may_adjoin ? 1 : 0)) {
      stretches.push_back({use.registers, use});
      continue;
    }
    auto& [registers, first_use] = stretches.back();
    registers = Registers(registers.first, std::max(registers.end(), use.registers.end()) - registers.first);
    if (use.origin < first_use.origin) first_use = use;
  }
  return stretches;
}

}  // namespace

void CheckUnsetRegisters(const Check& check, FunctionAnalyses& analyses, Findings& findings) {
  const Program& program = check.program;
  const Descriptor& descriptor = *check.function.descriptor;
  // Code that is not followed may set anything, and come back anywhere.
  if (!check.function.gaps.empty()) return;
  std::vector<TaintUse> uses =
      FindTaintUses(program, check.function, {TaintCertainty::kEveryPath, UnsetAtEntry(program.target, descriptor)});
  std::erase_if(uses, [&](const TaintUse& use) {
    return !check.Wants(Rule::kUnsetRegister, use.origin) || !analyses.RunnablePaths().Contains(use.at);
  });
  for (const auto& [registers, use] : StretchesOf(std::move(uses))) {
    std::string message = RegisterName(use.registers) + " is read before anything has set it";
    if (registers != use.registers) message += ", as is the rest of " + RegisterName(registers);
    findings.push_back(
        TaintFinding(Rule::kUnsetRegister, use, std::move(message), AdviceOnInputs(program, descriptor, use)));
    // Nothing here shows that a wave comes to the use. A run does.
    findings.back().evidence = std::max(findings.back().evidence, Evidence::kConditional);
  }
}

bool MayUseUnsetRegister(const Program& program, const Function& kernel) {
  return kernel.descriptor &&
         !FindTaintUses(program, kernel, {TaintCertainty::kPossible, UnsetAtEntry(program.target, *kernel.descriptor)})
              .empty();
}

}  // namespace wavecnt::inline verifier
