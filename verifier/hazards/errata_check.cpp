#include <algorithm>

#include "analysis/occupancy.h"
#include "models/errata.h"
#include "verifier/hazards/hazard_checks.h"
#include "verifier/validity/counter_results.h"

namespace wavecnt::inline verifier {
namespace {

// With no descriptor, the wave may have no more than the function names.
int LastVgpr(const Program& program, const Function& function) {
  const int used =
      function.descriptor && function.descriptor->vgprs > 0 ? function.descriptor->vgprs : VgprsUsed(program, function);
  const int block = VgprBlock(program.target);
  const int nameable = program.target.Has(Capability::kVgprMsb) ? 1024 : 256;
  return std::min((used + block - 1) / block * block, nameable) - 1;
}

}  // namespace

void CheckErrata(const Check& check, Findings& findings) {
  const Program& program = check.program;
  std::optional<int> last_vgpr;
  for (const Erratum& erratum : AllErrata()) {
    if (!erratum.info.families.Has(program.target.family()) || !program.traits.HasAll(erratum.traits)) continue;
    for (const Block& block : check.function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (!erratum.may_strike(program.op(at)) || !check.Wants(erratum.info, at)) continue;
        if (!last_vgpr) last_vgpr = LastVgpr(program, check.function);
        const ErratumSite site = {program.op(at), *last_vgpr, !program.instructions[at].has_symbol,
                                  UseOfLowerHalf(program, check.function, block, at)};
        if (!erratum.strikes(site)) continue;
        findings.push_back(HazardFinding(erratum.info, at, kNowhere, {}));
        findings.back().message += "; no wait cures this, so " + std::string(erratum.info.cure);
      }
    }
  }
}

}  // namespace wavecnt::inline verifier
