#include "reports/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/devices.h"
#include "models/hazards.h"
#include "models/timing.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

// In the order of Rule.
constexpr auto kRuleTexts = std::to_array<RuleText>({
    {"A register is used before its memory operation has finished", "error",
     "On some path, an instruction touches a register that an earlier memory operation has yet to write or to read,\n"
     "or a callable function returns before its counters have drained.",
     "Wait on the operation's counter. Operations that finish in order can be counted: wait for the number of younger\n"
     "ones. Scalar loads, and flat accesses before gfx10, finish in any order and need a wait for 0."},
    {"A dependency needs s_wait_alu or s_waitcnt_depctr", "error",
     "An instruction depends on another in a way that the hardware does not interlock.",
     "Put s_waitcnt_depctr (gfx10, gfx11) or s_wait_alu (gfx12) before it, with the field that the finding names."},
    {"Two instructions need wait states between them", "error",
     "On the shortest path between them, two instructions are closer than the hardware allows.",
     "Put s_nop, v_nop or the separating instruction that the finding names before the second."},
    {"An access can overtake a cache write-back", "error at an atomic or scoped store, else warning",
     "A store, atomic or barrier can overtake the global_wb, global_wbinv or buffer_wbl2 before it, so another agent\n"
     "may see the release before the data. On gfx1250 a write-back can also overtake a store.",
     "Wait on the write-back's counter (storecnt, or vmcnt on gfx9) first, even if no store is pending.\n"
     "On gfx1250, wait for the stores before the write-back too."},
    {"A cache invalidate can overtake its acquire", "warning",
     "A cache invalidate is issued before the atomic or coherent load that acquires has finished, so stale lines can\n"
     "come back into the cache. On gfx1250 a later load can also overtake the invalidate.",
     "Wait for that access before the invalidate, and on gfx1250 for the invalidate before the next load."},
    {"A direct load to LDS has not been waited for", "warning; error where the bytes provably overlap",
     "A barrier, release or LDS access is reached while a direct load to LDS is in flight, and either none has been\n"
     "waited for since entry or a loop keeps issuing them with no wait.",
     "Wait on the load's counter: vmcnt, or asynccnt or tensorcnt on gfx1250. A wait on lgkmcnt does not cover it."},
    {"A barrier is reached with an LDS access in flight", "warning",
     "A barrier is reached with an LDS access in flight. No GPU waits there by itself, so another wave can race it.",
     "Wait on lgkmcnt or dscnt before s_barrier or s_barrier_signal."},
    {"A flag can overtake the stores that it publishes", "warning",
     "A barrier is reached with a store of the device's or the system's scope in flight, and a store or atomic of "
     "that\n"
     "scope follows it. If that one tells another workgroup that the data is there, it can arrive first.",
     "Wait for the store before the barrier: on storecnt or vscnt, or on vmcnt before gfx10."},
    {"Two LDS accesses race", "error; warning if that rests on a guess at the workgroup's shape",
     "Two accesses touch the same bytes of LDS, one of them writes, and neither is known to be complete before the\n"
     "other starts. Between waves that takes a wait and then a barrier. A direct load needs a wait in its own wave "
     "too.",
     "Tighten the wait before the barrier, which fix-waits does; or add the barrier where the finding says."},
    {"A write to global memory may not be seen by the wave that uses it",
     "error; warning if that rests on a made-up launch, or on the code's shape alone",
     "Two waves touch the same bytes of global memory, one of them writes, and a link between them is missing. A\n"
     "write must be drained by a wait, written back from its die, published by a barrier, flag or atomic, and seen;\n"
     "and the reader must invalidate or bypass its own caches.",
     "Add the link that the finding names, where it says. fix-waits adds a wait, and with --allow fences a cache\n"
     "operation or cache bits. If all workgroups share a die, or the pages are uncached, say so with an annotation."},
    {"A loop can spin on a cached value", "error; warning if another wave of the workgroup may write the flag",
     "A loop waits for a flag in global memory, and its load can hit a cache that no other compute unit's write\n"
     "reaches; or the flag's write can stay in the writer's own die.",
     "Give the load and the write the device's scope, or invalidate in the loop. fix-waits --allow fences does that."},
    {"A barrier's signal or wait has no partner", "error where a run shows it, else warning",
     "On some path a split, named or cluster barrier is signalled twice before its wait, is waited for with no "
     "signal,\n"
     "or is signalled and never waited for. The workgroup can hang, or pass a later barrier too soon.",
     "Give each signal one wait on every path. fix-waits reports it and leaves it."},
    {"Some waves skip a barrier", "error",
     "A wave uses LDS and ends with no barrier after that, while other waves of its workgroup go on to one. A wave "
     "that\n"
     "ends counts as having arrived, so nothing hangs, but the waves do not meet where the author meant.",
     "Make every wave reach the barrier: move it out of the condition, or make the condition the same for all waves."},
    {"The waves wait for one another for ever", "error",
     "In a run, every wave of a workgroup that has not ended waits at a barrier that cannot complete.",
     "Give the barrier as many signals as it has members."},
    {"A run does not end", "error",
     "A workgroup has run --max-instructions instructions. The finding names the loop that it was in.",
     "Mend the loop's condition, or what it waits for. If the kernel is only long, raise --max-instructions."},
    {"An access lies past the LDS of the launch", "error",
     "The hardware drops such a write, and such a read gives 0. An address beyond all the LDS that the GPU has is "
     "taken\n"
     "to drop its lane on purpose, and a read counts only if its value is used.",
     "Mend the address, or give the launch more LDS with --lds."},
    {"An access lies outside its buffer", "error",
     "A load, store or atomic lies outside every buffer, the arguments and the thread's scratch. One that a buffer\n"
     "resource's range check drops is not reported, nor is a word past the arguments that is loaded and never used.",
     "Mend the address, the bound or .kernarg_segment_size. If the pointer is null, give it memory with --buffer."},
    {"A register is used that nothing has set", "error",
     "A register is read before anything has written it, and its value reaches an address, a branch or a store.",
     "Set it first, or ask for it in the kernel's descriptor."},
    {"LDS is used that nothing has set", "error",
     "LDS is read before the workgroup has written it, and the value reaches an address, a branch or a store. It "
     "holds\n"
     "whatever an earlier workgroup left.",
     "Write those bytes first, with a barrier before other waves read them."},
    {"A register lies beyond those that the kernel is given", "error",
     "An instruction of a kernel, or of a function that it calls, names a register that the kernel's descriptor does "
     "not\n"
     "allocate. The hardware drops such a write, and reads v0 or s0 in its place.",
     "Raise .amdhsa_next_free_vgpr, .amdhsa_accum_offset or .amdhsa_next_free_sgpr, as the finding says."},
    {"A lane is read that the wave does not have", "error",
     "A v_readlane or v_writelane names a lane beyond the wave's size, or every lane of a ds_bpermute or ds_permute "
     "does.\n"
     "The hardware wraps the number round. A read counts only if its value is used.",
     "Take the width of the shuffle from the wave's size."},
    {"An offset overflows", "error",
     "For the sizes given, an offset that goes into a global address wraps round, or turns negative.",
     "Compute the offset in 64 bits."},
    {"The GPU gets this instruction wrong", "error",
     "An instruction has a form or a register that a known fault of the hardware strikes.",
     "Write it another way, as the finding says. No wait helps, so fix-waits reports it and leaves it."},
    {"A dependency has no s_delay_alu", "perf",
     "An ALU instruction reads a result that is not ready, and with no hint it stalls the ALU for every wave.",
     "Put s_delay_alu before it, so that another wave can issue meanwhile."},
    {"An s_delay_alu is needless", "perf",
     "A half of an s_delay_alu names an instruction whose result is not needed there, or is already ready.",
     "Remove that half, or aim it at the producer that the finding names."},
    {"A wait is needless", "perf", "A wait, or one field of it, can never stall, or nothing needs it.", "Remove it."},
    {"A wait is stricter than it need be", "perf", "A wait is stricter or earlier than its consumers need.",
     "Loosen it, move it, or split it into steps."},
    {"A loop's wait is only for its first iteration", "perf",
     "Only the first iteration of a loop needs a wait this strict.",
     "Drain the counter before the loop and relax the wait."},
    {"A nop is needless", "perf", "No hazard needs this s_nop or v_nop.", "Remove it."},
    {"Every wave issues a fence where one would do", "perf",
     "Every wave writes back before a barrier after which one wave publishes, or invalidates after a barrier before\n"
     "which one wave polls. The waves share the cache, and its fences are served one at a time.",
     "Move the fence to that wave. Every wave must still wait for its own stores before the barrier, and where the\n"
     "workgroup spans two compute units, invalidate its own L0 after it. fix-waits leaves it."},
    {"A fence has a wider scope than it needs", "perf",
     "A kernel has a fence of the device's scope, and nothing that could be a flag or a poll. So the fence can only\n"
     "order the waves of one workgroup.",
     "Use a fence of the workgroup's scope, as __syncthreads() has. fix-waits leaves it."},
    {"Some code could not be checked", "note",
     "A word does not decode, a jump's target or a register's number is not known, no path leads to a label, or a\n"
     "file holds no code that can be read. Such code is never called clean.",
     "Check it by hand, then mark it with `; wavecnt: ignore=unchecked`."},
});
static_assert(kRuleTexts.size() == Index(Rule::kUnchecked) + 1);

std::string CureOf(const HazardInfo& info) {
  const Hazard* row = FindHazardRow(info);
  if (row == nullptr) return info.cure.empty() ? "an ALU wait" : std::string(info.cure);
  if (row->wait != nullptr) {
    const Operation producer;
    const Waits waits = row->wait({&producer});
    return waits.counters() == kAluCounters ? "an ALU wait on every field"
                                            : fmt::format("`{}`", SpellWaits(*info.families.begin(), waits).front());
  }
  if (!row->instructions.empty()) {
    std::vector<std::string> lines;
    for (std::string_view rest = row->instructions; !rest.empty();)
      lines.push_back(fmt::format(fmt::runtime(TakeUntil(rest, '\n')), "vN"));
    return fmt::format("`{}`", fmt::join(lines, "`, `"));
  }
  return fmt::format("{}{} {}{}", row->distance_for != nullptr ? "up to " : "", row->distance,
                     row->spacing == Spacing::kValus ? "VALU" : "wait state", row->distance == 1 ? "" : "s");
}

std::string_view MeaningOf(Evidence evidence) {
  constexpr std::array<std::string_view, 3> kMeanings = {
      "AMD documents it, hardware has shown it, or a compiler works around it and nothing speaks against",
      "it matters only in a mode that the input does not state. It is a warning, and with --strict an error",
      "the sources disagree, and shipped code does not pad it. It is only counted, and with --strict an error"};
  return kMeanings[Index(evidence)];
}

std::string ExplainRule(Rule rule) {
  const RuleText& text = kRuleTexts[Index(rule)];
  std::string result =
      fmt::format("{} ({})\n\nCause: {}\n\nCure: {}\n", RuleName(rule), text.severity, text.cause, text.cure);
  std::string hazards;
  for (const HazardInfo* info : AllHazardInfo()) {
    if (info->rule == rule)
      hazards +=
          fmt::format("  {:<30}{:<13}{}\n", info->name, EvidenceName(info->evidence), FamilyNames(info->families));
  }
  return hazards.empty() ? result : result + "\nIts hazards, each of which `wavecnt explain` also takes:\n" + hazards;
}

}  // namespace

const RuleText& TextOfRule(Rule rule) { return kRuleTexts[Index(rule)]; }

std::optional<std::string> Explain(std::string_view name) {
  if (const std::optional<Rule> rule = FindRule(name)) return ExplainRule(*rule);
  const HazardInfo* info = FindHazard(name);
  if (info == nullptr) return std::nullopt;
  std::string text = fmt::format("{} ({}, on {})\n\nCause: {}.\n\nCure: {}.\n\nEvidence: {}: {}.\n\nSource: {}.\n",
                                 name, RuleName(info->rule), FamilyNames(info->families), info->cause, CureOf(*info),
                                 EvidenceName(info->evidence), MeaningOf(info->evidence), info->source);
  for (const HazardInfo* part : AllHazardInfo()) {
    if (part->split_from == name)
      text += fmt::format("\nThis name also stands for {}, which is {}.\n", part->name, EvidenceName(part->evidence));
  }
  return text;
}

std::string HazardTableMarkdown() {
  std::string table = "| Hazard | Rule | Targets | Cause | Cure | Evidence | Source |\n|---|---|---|---|---|---|---|\n";
  for (const HazardInfo* info : AllHazardInfo()) {
    table += fmt::format("| `{}` | `{}` | {} | {} | {} | {} | {} |\n", info->name, RuleName(info->rule),
                         FamilyNames(info->families), info->cause, CureOf(*info), EvidenceName(info->evidence),
                         info->source);
  }
  return table;
}

std::string DeviceList() {
  constexpr std::string_view kRow = "{:<10} {:<8} {:>4} {:>5} {:>7} {:>9} {:>10}\n";
  std::string list = fmt::format(kRow, "device", "gpu", "CUs", "MHz", "L2 MiB", "MALL MiB", "DRAM GB/s");
  for (const Device& device : AllDevices())
    list += fmt::format(kRow, device.name, device.gpu, device.compute_units, device.clock_mhz,
                        device.dies * device.l2_mib, device.mall_mib, device.dram_gb_per_s);
  return list;
}

std::string TargetList() {
  std::string list;
  for (const Gpu& gpu : AllGpus()) {
    const bool checked = std::ranges::count(BuiltInTiming(gpu).checked_on, gpu.name) > 0;
    list += fmt::format("{:<17}rules of {:<9}timing {}\n", gpu.name, FamilyNames({gpu.family}),
                        checked ? "checked against hardware" : "not checked");
  }
  return list;
}

}  // namespace wavecnt::inline reports
