#include "driver/run/fault_findings.h"

#include <fmt/format.h>

#include "kernel/argument_values.h"
#include "verifier/cures/hand_off_cures.h"
#include "verifier/cures/race_cures.h"

namespace wavecnt::inline driver {
namespace {

// Empty where the workgroup makes no difference.
std::string WorkgroupClause(const RunFault& fault, const GridPoint& grid) {
  constexpr Rules kSameInEach = {Rule::kMissingWait, Rule::kUnsetRegister, Rule::kUnallocatedRegister,
                                 Rule::kLaneRange};
  if (grid == GridPoint{1, 1, 1} || kSameInEach.Has(fault.rule) || kHandOffRules.Has(fault.rule)) return "";
  return ", in " + WorkgroupName(grid, fault.workgroup);
}

std::optional<RaceLack> LackOf(RaceCause cause) {
  if (cause == RaceCause::kNoBarrier) return RaceLack::kBarrier;
  if (cause == RaceCause::kInFlightAtBarrier) return RaceLack::kWaitAtBarrier;
  return cause == RaceCause::kOwnInFlight ? std::optional(RaceLack::kOwnWait) : std::nullopt;
}

}  // namespace

Finding FindingOfFault(const Program& program, uint32_t kernel, const RunFault& fault, const GridPoint& grid) {
  const Function* owner = &program.functions[kernel];
  if (!owner->Contains(fault.instruction) && program.FunctionAround(fault.instruction) != nullptr)
    owner = program.FunctionAround(fault.instruction);
  Finding finding = {.rule = fault.rule,
                     .severity = fault.rule == Rule::kUnchecked ? Severity::kNote : Severity::kError,
                     .function = static_cast<uint32_t>(owner - program.functions.data()),
                     .instruction = fault.instruction,
                     .producer = fault.producer,
                     .registers = fault.registers,
                     .message = fault.message,
                     .producer_note = fault.producer_note};
  finding.evidence = fault.evidence;
  if (fault.evidence != Evidence::kEstablished) finding.severity = Severity::kWarning;
  finding.message.insert(std::min(finding.message.find("; "), finding.message.size()), WorkgroupClause(fault, grid));
  if (!fault.cure.empty()) finding.CureWith(AddWait{fault.cure});
  if (const std::optional<RaceLack> lack = LackOf(fault.race))
    AdviseOnRace(program, program.functions[kernel], *lack, finding);
  if (kHandOffRules.Has(fault.rule)) CureHandOff(program, program.functions[kernel], fault.links, finding);
  return finding;
}

std::string ArgumentOptionText(const ArgumentSetting& setting) {
  // Bits that were written in hexadecimal must not become a float.
  const bool is_bits =
      setting.form == ArgumentSetting::Form::kBits && setting.size == 0 && static_cast<int64_t>(setting.value) >= 0;
  return setting.name + "=" + (is_bits ? fmt::format("{:#x}", setting.value) : ArgumentValueText(setting));
}

}  // namespace wavecnt::inline driver
