// The trial drops every access to scratch. If registers could hold what is there, it gives the waves that many more.
#include <fmt/core.h>

#include "driver/advice/advisers.h"
#include "reports/scratch_use.h"

namespace wavecnt::inline driver {
namespace {

// A spill's slot is a constant. Only one beyond the reach of an instruction's offset needs an SGPR.
bool IndexesScratch(const Operation& op, int scratch_bytes) {
  constexpr int kReachOfOffset = 2048;
  return std::ranges::any_of(op.operands, [&](const Operand& operand) {
    const bool is_address = operand.role == Role::kAddress || operand.role == Role::kOffset;
    return is_address && (operand.registers.IsVector() || (op.Has(Trait::kScratch) && scratch_bytes < kReachOfOffset));
  });
}

// With the AGPRs, where they share the file.
int MostVgprsOfWave(const Target& target, const Descriptor& descriptor) {
  return target.Has(Capability::kVgprMsb) ? 1024 : descriptor.accum_offset > 0 ? 512 : 256;
}

}  // namespace

std::optional<AdviceReport> AdviseOnSpills(const Study& study) {
  // Scratch also holds up other accesses, so less than the least gain is enough to try.
  const double share = Percent(study.report.scratch_cycles, study.report);
  if (share < kLeastGain / 2) return std::nullopt;
  const Descriptor descriptor = study.function().descriptor.value_or(Descriptor());
  const ScratchUse scratch(study.program, study.function());
  WhatIf what_if;
  Blame blame;
  Cycle indexed = 0;
  for (const auto& [at, cost] : study.costs) {
    const Operation& op = study.program.op(at);
    if (!scratch.Has(op)) continue;
    what_if.dropped[at] = 0;
    blame[at] = cost.total();
    if (IndexesScratch(op, descriptor.scratch_bytes)) indexed += cost.total();
  }

  const Residency& residency = study.residency();
  KernelNeeds needs = residency.needs();
  needs.vgprs += descriptor.scratch_bytes / 4;
  const bool has_room = descriptor.scratch_bytes > 0 && residency.WorkgroupsWith(needs) > 0 &&
                        needs.vgprs <= MostVgprsOfWave(study.program.target, descriptor);
  std::string message = fmt::format("Waves spend {:.0f}% of their time on scratch", share);
  message += descriptor.scratch_bytes > 0
                 ? fmt::format(", of which each thread has {} bytes. ", descriptor.scratch_bytes)
                 : ". ";
  if (2 * indexed > study.report.scratch_cycles) {
    message += has_room ? "It holds an array that is indexed at run time. Unroll the loops that index it, so that it "
                          "can stay in registers."
                        : "It holds an array that is indexed at run time. Work on a part that registers can hold.";
  } else if (has_room) {
    message += fmt::format(
        "The kernel spills at {} VGPRs, and {} would do. Allow them, with __launch_bounds__({}) or a lower "
        "waves_per_eu.",
        residency.needs().vgprs, needs.vgprs, residency.group_waves() * study.program.target.wave_size);
  } else {
    message +=
        "A wave cannot have registers for all that it spills. Keep fewer values live, with a smaller tile for each "
        "wave or less unrolling; the gain is for the same work with no spills.";
  }
  if (has_room) message += residency.Limit(needs, what_if);
  return study.Advised(AdviceKind::kSpills, std::move(message), study.GainOf(what_if), blame);
}

}  // namespace wavecnt::inline driver
