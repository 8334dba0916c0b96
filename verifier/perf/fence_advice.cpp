#include "verifier/perf/fence_advice.h"

#include <fmt/core.h>

#include "models/devices.h"
#include "models/fences.h"

namespace wavecnt::inline verifier {
namespace {

// The invalidate that each wave must keep, since the workgroup has more than one L0. Empty if it has one.
std::string_view InvalidateForWorkgroup(const Target& target, const Descriptor& descriptor) {
  if (descriptor.splits_workgroups) return "buffer_inv sc0";
  if (!target.Has(Capability::kWorkgroupProcessor) || !descriptor.workgroup_processor_mode) return "";
  return target.Has(Capability::kScopeField) ? "global_inv scope:SCOPE_SE" : "buffer_gl0_inv";
}

// Before gfx12 the invalidate of L0 is an instruction of its own, and so is there already.
std::string_view VerbForL0(const Target& target) {
  const bool has_scope = target.StatesScopes();
  return has_scope ? "use" : "keep";
}

// Adds the time that the die saves for each wave that skips the fence, if all its CUs are at that point.
void AddSaving(const Program& program, Finding& finding) {
  const Target& target = program.target;
  const Timing timing = BuiltInTiming(*target.gpu);
  const Device* device = UsualDevice(*target.gpu);
  if (timing.fence_rate == 0 || device == nullptr) {
    finding.message +=
        fmt::format(". That saves a cache operation in each wave; none has been timed on {}", target.gpu->name);
    return;
  }
  const auto cycles = static_cast<double>(UnitsOnDie(*device) * timing.fence_rate);
  finding.message += fmt::format(
      ". That saves about {:.1f} us for each wave of the workgroup that is spared, if all {} "
      "units of a die fence at once",
      cycles / static_cast<double>(timing.clock_mhz), UnitsOnDie(*device));
}

}  // namespace

Finding RepeatedFence(const Program& program, const Function& kernel, uint32_t fence, uint32_t signal) {
  Finding finding = {
      .rule = Rule::kRepeatedFence, .severity = Severity::kPerf, .instruction = fence, .producer = signal};
  if (program.op(fence).Has(Trait::kWriteback)) {
    finding.message =
        "every wave writes back, though one publishes; only wait for the stores here, and let that wave write back "
        "after the barrier";
    finding.producer_note = "one wave publishes here";
  } else {
    finding.message =
        "every wave invalidates, though one polls; let that wave invalidate and wait for it before the barrier";
    if (const std::string_view own = InvalidateForWorkgroup(program.target, *kernel.descriptor); !own.empty())
      finding.message += fmt::format(", and {} {} here, since each of the workgroup's two units has an L0",
                                     VerbForL0(program.target), own);
    finding.producer_note = "one wave polls here";
  }
  AddSaving(program, finding);
  return finding;
}

Finding WideFence(const Program& program, const Function& kernel, uint32_t fence) {
  const Operation& op = program.op(fence);
  const std::string_view own =
      op.Has(Trait::kInvalidate) ? InvalidateForWorkgroup(program.target, *kernel.descriptor) : "";
  const std::string cure = own.empty() ? "drop it" : fmt::format("{} only {}", VerbForL0(program.target), own);
  Finding finding = {.rule = Rule::kWideFence, .severity = Severity::kPerf, .instruction = fence};
  finding.message = fmt::format(
      "this {} has the {}'s scope, but the kernel publishes and polls nothing; a fence for the workgroup would do, so "
      "{}",
      op.Has(Trait::kWriteback) ? "write-back" : "invalidate",
      FenceScope(program.target, op) == Scope::kSystem ? "system" : "device", cure);
  AddSaving(program, finding);
  return finding;
}

}  // namespace wavecnt::inline verifier
