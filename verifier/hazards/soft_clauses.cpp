// A soft clause is an unbroken run of scalar, or of vector, memory instructions. A page fault replays all of it.
#include <bitset>
#include <utility>

#include "verifier/hazards/hazard_checks.h"
#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

class SoftClauseStepper {
 public:
  // The first instruction of the run. Any branch ends a run, so only falling through can bring one to a join.
  using State = uint32_t;

  explicit SoftClauseStepper(const Check& check) : check_(check) {}

  static State Entry() { return kNowhere; }

  static bool Join(State& into, State from) { return std::exchange(into, std::min(into, from)) > from; }

  void Step(uint32_t at, State& first, Findings& findings) {
    const Program& program = check_.program;
    const Operation& op = program.op(at);
    if (!op.IsSmem() && (!op.IsVmem() || !program.target.Has(Capability::kVectorSoftClauses))) {
      first = kNowhere;
      return;
    }
    if (first == kNowhere || program.op(first).unit != op.unit) {
      first = at;
      return;
    }
    if (first != summed_first_ || at != summed_end_) Restart(first, at);
    const bool has_results = written_.any();
    Add(op);
    summed_end_ = at + 1;
    const bool stores = op.traits.HasAny({Trait::kStore, Trait::kAtomic});
    // xcnt guards what one member does to another's registers.
    const bool clashes =
        program.target.Has(Capability::kTranslationCounter) ? overwrites_own_ : (written_ & read_).any();
    if (!has_results || (!stores && !clashes) || !check_.Wants(kSoftClauseHazard, at)) return;
    Finding& finding = findings.emplace_back(HazardFinding(kSoftClauseHazard, at, first, {}));
    if (program.target.xnack_is_stated) finding.evidence = Evidence::kEstablished;
    finding.producer_note = "the run starts here; --mattr=-xnack says that replay is off";
    finding.edits = {{at, AddWaitStates{1}, at}};
    first = at;
  }

 private:
  void Restart(uint32_t first, uint32_t end) {
    summed_first_ = first;
    overwrites_own_ = false;
    read_.reset();
    written_.reset();
    for (uint32_t at = first; at < end; ++at) Add(check_.program.op(at));
  }

  void Add(const Operation& op) {
    for (const Operand& operand : op.operands) {
      overwrites_own_ = overwrites_own_ || (operand.written && op.Reads(operand.registers));
      for (int reg = operand.registers.first; reg < std::min(operand.registers.end(), kRegisterCount); ++reg) {
        (operand.written ? written_ : read_).set(static_cast<size_t>(reg));
      }
    }
  }

  const Check& check_;
  // The registers of the instructions from summed_first_ up to summed_end_.
  uint32_t summed_first_ = kNowhere;
  uint32_t summed_end_ = kNowhere;
  bool overwrites_own_ = false;
  std::bitset<kRegisterCount> read_;
  std::bitset<kRegisterCount> written_;
};

}  // namespace

void CheckSoftClauses(const Check& check, Findings& findings) {
  const Target& target = check.program.target;
  if (target.xnack && kSoftClauseHazard.families.Has(target.family())) Walker<SoftClauseStepper>(check).Run(findings);
}

}  // namespace wavecnt::inline verifier
