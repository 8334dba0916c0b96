#include "models/hazards.h"

#include <algorithm>

#include "models/errata.h"
#include "models/hazard_patterns.h"

namespace wavecnt::inline models {

constexpr HazardInfo kSoftClauseHazard = {
    "soft-clause",
    Rule::kMissingNop,
    Families::Range(Family::kGfx8, Family::kGfx101) | FamiliesWith(Capability::kTranslationCounter),
    "with XNACK on or unspecified, a run of memory instructions may be replayed whole, so no member may write what "
    "another reads, and no store may follow its loads",
    "LLVM GCNHazardRecognizer, which pads it only where XNACK may be on. It is established where the target says "
    "xnack+",
    Evidence::kConditional,
    {},
    "1 wait state"};
constexpr HazardInfo kMaskWriteHazard = {
    "mask-write",
    Rule::kMissingWaitAlu,
    {Family::kGfx11},
    "in wave64, an SGPR that a VALU has read as a lane mask is written and then read before the write lands",
    pattern::kLlvmAndAco};
constexpr HazardInfo kSgprReadHazard = {
    "sgpr-read",
    Rule::kMissingWaitAlu,
    {Family::kGfx12},
    "an SGPR pair that a VALU has ever read is written and then read before the write lands",
    "RDNA4 ISA; LLVM AMDGPUWaitSGPRHazards; Mesa ACO"};
constexpr HazardInfo kPartialForwardingHazard = {
    "partial-forwarding",
    Rule::kMissingWaitAlu,
    {Family::kGfx11},
    "in wave64, a VALU reads two fresh results with a scalar write of EXEC between them",
    pattern::kLlvmAndAco};
constexpr HazardInfo kExpertResultHazard = {
    "expert-valu", Rule::kMissingWaitAlu, FamiliesWith(Capability::kExpertScheduling),
    "in expert scheduling mode, a memory instruction or export uses a VGPR that a VALU has not finished with",
    "LLVM SIInsertWaitcnts"};
constexpr HazardInfo kExpertSourceHazard = {
    "expert-source", Rule::kMissingWaitAlu, FamiliesWith(Capability::kExpertScheduling),
    "in expert scheduling mode, a VGPR is written before a memory instruction has read it", "LLVM SIInsertWaitcnts"};

constexpr HazardInfo kReplayedAtomicHazard = {
    "replayed-atomic",
    Rule::kMissingWait,
    FamiliesWith(Capability::kTranslationCounter),
    "a flat, global or buffer atomic follows an access that may yet fault, and would be replayed with it",
    "LLVM SIMemoryLegalizer. It is established where the target says xnack+, or the code turns multi-group replay on",
    Evidence::kConditional,
    {},
    "`s_wait_xcnt 0x0`"};
constexpr HazardInfo kReplayedBeforeScalarHazard = {
    "replay-before-prefetch",
    Rule::kMissingWait,
    FamiliesWith(Capability::kTranslationCounter),
    "s_prefetch, or a sleep with no end, follows an access that may yet fault",
    "CDNA5 ISA, from a digest; ROCm stinkytofu. It is established where the target says xnack+, or the code turns "
    "multi-group replay on",
    Evidence::kConditional,
    {},
    "`s_wait_xcnt 0x0`"};

namespace {

std::vector<const Hazard*> AllRows() {
  std::vector<const Hazard*> rows;
  for (const std::span<const Hazard> table : {GcnHazards(), MatrixHazards(), RdnaHazards()}) {
    for (const Hazard& row : table) rows.push_back(&row);
  }
  return rows;
}

}  // namespace

std::vector<const Hazard*> HazardsOf(const Target& target) {
  std::vector<const Hazard*> rows = AllRows();
  std::erase_if(rows, [&](const Hazard* row) {
    return !row->info.families.Has(target.family()) || (row->applies != nullptr && !row->applies(target));
  });
  return rows;
}

std::vector<const HazardInfo*> AllHazardInfo() {
  std::vector<const HazardInfo*> all = {&kSoftClauseHazard};
  for (const Hazard* row : AllRows()) all.push_back(&row->info);
  all.insert(all.end(), {&kMaskWriteHazard, &kPartialForwardingHazard, &kSgprReadHazard, &kExpertResultHazard,
                         &kExpertSourceHazard, &kReplayedAtomicHazard, &kReplayedBeforeScalarHazard});
  for (const Erratum& erratum : AllErrata()) all.push_back(&erratum.info);
  return all;
}

const HazardInfo* FindHazard(std::string_view name) {
  static const std::vector<const HazardInfo*> all = AllHazardInfo();
  const auto found = std::ranges::find(all, name, &HazardInfo::name);
  return found == all.end() ? nullptr : *found;
}

const Hazard* FindHazardRow(const HazardInfo& info) {
  for (const Hazard* row : AllRows()) {
    if (&row->info == &info) return row;
  }
  return nullptr;
}

int Progress(Spacing spacing, const Operation& op, Family family) {
  const int nop_states = op.Is(Special::kNop) ? (op.immediate & (family >= Family::kGfx9 ? 15 : 7)) + 1 : 0;
  switch (spacing) {
    case Spacing::kWaitStates:
      return std::max(nop_states, 1);
    case Spacing::kValus:
      return op.IsValu() ? 1 : 0;
    case Spacing::kNops:
      return nop_states;
    case Spacing::kSgprWrites:
      return (op.IsValu() || op.IsSalu()) && std::ranges::any_of(op.operands, pattern::WritesScalar) ? 1 : 0;
    case Spacing::kNothing:
      break;
  }
  return 0;
}

int LeastIssueCycles(const Operation& op, const Target& target) {
  constexpr int kPassCycles = 4;
  if (op.IsMatrix()) return kPassCycles * op.passes;
  return Progress(Spacing::kWaitStates, op, target.family()) * (target.Has(Capability::kWave32) ? 1 : kPassCycles);
}

bool AwaitsValuResults(const Operation& op) {
  return op.IsVmem() || op.IsLds() || op.unit == Unit::kExport || op.events.Has(Event::kMessageReturn) ||
         op.waits[Counter::kVaVdst] == 0;
}

}  // namespace wavecnt::inline models
