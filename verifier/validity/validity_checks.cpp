#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline verifier {

void CheckValidity(const Check& check, FunctionAnalyses& analyses, Findings& findings) {
  const Inventory inventory = TakeInventory(check.program, check.function);
  if (check.rules.Has(Rule::kLaneRange)) CheckLaneRange(check, inventory, findings);
  if (!check.function.descriptor) return;
  if (check.rules.Has(Rule::kUnallocatedRegister)) CheckRegisterCount(check, inventory, findings);
  if (check.rules.Has(Rule::kUnsetRegister) && inventory.reads_unset) CheckUnsetRegisters(check, analyses, findings);
  if (check.rules.Has(Rule::kOutOfBounds)) CheckArgumentBounds(check, inventory, findings);
}

Findings FaultsHiddenFromRuns(const Program& program, const Function& kernel) {
  const Check check = {program, kernel, kValidityRules};
  Inventory inventory = TakeInventory(program, kernel);
  Findings findings;
  if (kernel.descriptor) CheckRegisterCount(check, inventory, findings);
  std::erase_if(inventory.lane_selections, [&](BlockPlace place) { return program.op(place.at).IsLds(); });
  CheckLaneRange(check, inventory, findings);
  std::erase_if(findings, [](const Finding& finding) { return finding.evidence != Evidence::kEstablished; });
  return findings;
}

}  // namespace wavecnt::inline verifier
