#include "verifier/counters/conflicts.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "analysis/lds_bytes.h"
#include "lanes/cells.h"
#include "models/hazards.h"

namespace wavecnt::inline verifier {
namespace {

bool WritesSharedMemory(const Operation& op) {
  return op.IsVmem() && op.traits.HasAny({Trait::kStore, Trait::kAtomic}) && !op.Has(Trait::kScratch);
}

bool Releases(const Operation& op) {
  return WritesSharedMemory(op) && (op.Has(Trait::kAtomic) || op.scope != Scope::kNone);
}

// Before gfx12, an atomic has no way to ask for less than the device's scope.
bool MayBeFlag(const Target& target, const Operation& op) {
  return WritesSharedMemory(op) &&
         (op.scope >= Scope::kDevice || (op.Has(Trait::kAtomic) && !target.Has(Capability::kScopeField)));
}

// Whether a flag may be written between this barrier and the next. A write in the straight code that leads up to
// `store` is no flag: a loop has come round, and writes more data.
bool FlagFollows(const Program& program, uint32_t barrier, uint32_t store) {
  absl::flat_hash_set<uint32_t> entered;
  for (std::vector<uint32_t> work = {program.FallThrough(barrier)}; !work.empty();) {
    uint32_t at = work.back();
    work.pop_back();
    while (at != kNowhere && !program.op(at).ArrivesAtBarrier()) {
      const Instruction& instruction = program.instructions[at];
      if (instruction.is_target && !entered.insert(at).second) break;
      if (MayBeFlag(program.target, *instruction.op)) {
        if (at > store || !program.RunsStraight(at, store)) return true;
        break;
      }
      if (instruction.transfer != Transfer::kCall) std::ranges::copy(program.TargetsOf(at), std::back_inserter(work));
      at = instruction.op->CanFallThrough() ? program.FallThrough(at) : kNowhere;
    }
  }
  return false;
}

// Code that turns multi-group replay on says that it is to run with replay.
Evidence EvidenceOfReplay(const Target& target, const Instruction& instruction) {
  return target.xnack_is_stated || instruction.mode.multi_group_replay ? Evidence::kEstablished
                                                                       : Evidence::kConditional;
}

std::optional<Conflict> ReplayConflict(const Target& target, const Instruction& instruction) {
  const Operation& op = *instruction.op;
  const bool is_atomic = op.IsVmem() && op.Has(Trait::kAtomic);
  if (!is_atomic && !op.Is(Special::kScalarPrefetch) && !SleepsForever(op)) return std::nullopt;
  return Conflict{.hazard = is_atomic ? &kReplayedAtomicHazard : &kReplayedBeforeScalarHazard,
                  .evidence = EvidenceOfReplay(target, instruction)};
}

Conflict ConflictOver(const Instruction& instruction, const Target& target, const Pending& pending,
                      const Operand& operand) {
  Conflict conflict = {RuleOf(pending), Severity::kError, Intersection(operand.registers, pending.registers),
                       operand.written};
  if (kExpertEvents.Has(pending.event))
    conflict.hazard = kAluEvents.Has(pending.event) ? &kExpertResultHazard : &kExpertSourceHazard;
  if (kTranslationEvents.Has(pending.event)) conflict.evidence = EvidenceOfReplay(target, instruction);
  return conflict;
}

bool HandsOverRegisters(const Target& target, const Instruction& instruction) {
  return target.convention == CallingConvention::kGcc &&
         (instruction.transfer == Transfer::kCall || instruction.transfer == Transfer::kReturn);
}

std::optional<Conflict> RegisterConflict(const Instruction& instruction, const QueueModel& queues,
                                         const Pending& pending) {
  const Operation& op = *instruction.op;
  std::optional<Conflict> possible;
  for (const Operand& operand : op.operands) {
    const bool named = operand.registers.Overlaps(pending.registers);
    if (!named && !operand.indexed) continue;
    if (LaneMasks::AreInactive(pending.masks) && StaysInItsLanes(op, operand) &&
        queues.SparesOtherLanes(pending.event, op, operand))
      continue;
    const bool blocks = pending.hold == Hold::kResult
                            ? queues.ResultBlocks(pending.event, pending.half, pending.path, op, operand)
                            : operand.written && SourceBlocks(pending.event, op, instruction.mode);
    if (!blocks) continue;
    if (named) return ConflictOver(instruction, queues.target(), pending, operand);
    if (ReachOf(operand).Overlaps(pending.registers)) {
      possible = Conflict{Rule::kUnchecked, Severity::kNote, pending.registers, operand.written};
    }
  }
  return possible;
}

std::optional<Conflict> When(bool applies, const Pending& pending, bool is_error) {
  if (!applies) return std::nullopt;
  return Conflict{RuleOf(pending), is_error ? Severity::kError : Severity::kWarning};
}

std::string_view NounFor(const Pending& pending, const Program& program) {
  if (pending.producer != kNowhere) {
    const Operation& op = program.op(pending.producer);
    if (op.Has(Trait::kWriteback)) return "write-back";
    if (op.Has(Trait::kInvalidate)) return "invalidate";
    if (op.Has(Trait::kAtomic)) return "atomic";
    if (op.Has(Trait::kStore)) return "store";
    if (op.IsValu()) return "VALU instruction";
    if (op.Is(Special::kMessage)) return "message";
  }
  if (pending.event == Event::kBarrierResult) return "barrier instruction";
  if (kExportEvents.Has(pending.event)) return "export";
  return "load";
}

std::string RegisterMessage(const Pending& pending, const Conflict& conflict, std::string_view noun) {
  const std::string name = RegisterName(conflict.registers);
  const char* verb = conflict.written ? "written" : "read";
  if (conflict.rule == Rule::kUnchecked) {
    return fmt::format("the register index is not known, and {} may be {} while its {} is in flight", name, verb, noun);
  }
  if (pending.producer == kNowhere)
    return fmt::format("{} is {} while the caller's {} may be in flight", name, verb, noun);
  if (pending.hold == Hold::kResult) return fmt::format("{} is {} while its {} may be in flight", name, verb, noun);
  if (kTranslationEvents.Has(pending.event)) {
    return fmt::format("{} is written while an earlier {} that reads it may be replayed", name, noun);
  }
  return fmt::format("{} is written while an earlier {} has yet to read it", name, noun);
}

std::string MessageFor(const Program& program, uint32_t at, const Pending& pending, const Conflict& conflict) {
  const std::string_view noun = NounFor(pending, program);
  const Operation& op = program.op(at);
  const char* subject = op.ArrivesAtBarrier()    ? "barrier"
                        : op.IsLds()             ? "LDS access"
                        : op.Has(Trait::kAtomic) ? "atomic"
                                                 : "store";
  switch (pending.hold) {
    case Hold::kCounter:
      return fmt::format("the function returns while {} {} may be in flight",
                         pending.producer == kNowhere ? "the caller's" : "its", noun);
    case Hold::kScratchStore:
      return "the VGPRs and scratch memory are freed while a store to scratch may be in flight";
    case Hold::kWriteback:
      return fmt::format("this {} can overtake a cache write-back", subject);
    case Hold::kDirtying:
      return fmt::format("this write-back can overtake a {}, and miss its data", noun);
    case Hold::kAcquire:
      return fmt::format("this invalidate can overtake the {} that acquires", noun);
    case Hold::kInvalidate:
      return "this load can overtake a cache invalidate, and hit a stale line";
    case Hold::kScopedStore:
      return "the barrier is reached with a store in flight, which a flag written after it can overtake";
    case Hold::kTranslation:
      return std::string(conflict.hazard->cause);
    case Hold::kLdsAccess:
      return "the barrier is reached while an LDS access may be in flight";
    case Hold::kDirectLoad:
      if (conflict.severity == Severity::kError)
        return "this touches bytes of LDS that a direct load may still be writing";
      return fmt::format("this {} is reached before any wait for a direct load to LDS", subject);
    default:
      if (HandsOverRegisters(program.target, program.instructions[at]))
        return fmt::format("control leaves the function while the {} of {} may be in flight", noun,
                           RegisterName(pending.registers));
      return RegisterMessage(pending, conflict, noun);
  }
}

std::string NoteFor(const Program& program, const QueueModel& queues, const Pending& pending) {
  const Queue& queue = queues[pending.event];
  const std::string_view counter = CounterName(program.target.family(), queue.counter);
  if (pending.producer == kNowhere)
    return fmt::format("the calling convention leaves it to the callee to drain {}", counter);
  if (pending.event == Event::kFlatLds) {
    return fmt::format("a flat address may lie in LDS, so it also counts on {}; --flat-is-global says that none does",
                       counter);
  }
  if (!queue.ordered()) return fmt::format("it finishes in any order on {}", counter);
  if (pending.younger == 0) return fmt::format("nothing younger follows it on {}", counter);
  return fmt::format("{} younger operation{} it on {}", pending.younger, pending.younger == 1 ? " follows" : "s follow",
                     counter);
}

}  // namespace

Rule RuleOf(const Pending& pending) {
  switch (pending.hold) {
    case Hold::kWriteback:
    case Hold::kDirtying:
      return Rule::kWritebackWait;
    case Hold::kAcquire:
    case Hold::kInvalidate:
      return Rule::kInvalidateWait;
    case Hold::kScopedStore:
      return Rule::kReleaseWait;
    case Hold::kLdsAccess:
      return Rule::kBarrierWait;
    case Hold::kDirectLoad:
    case Hold::kOverdueDirectLoad:
    case Hold::kNoDirectLoadYet:
      return Rule::kLdsDmaWait;
    default:
      return kExpertEvents.Has(pending.event) ? Rule::kMissingWaitAlu : Rule::kMissingWait;
  }
}

bool IsGuessAboutLds(Rule rule, const Operation& op) {
  return rule == Rule::kBarrierWait || (rule == Rule::kLdsDmaWait && !Releases(op));
}

std::optional<Conflict> FindConflict(const Program& program, const QueueModel& queues, uint32_t at,
                                     const Pending& pending, bool is_overdue) {
  const Instruction& instruction = program.instructions[at];
  const Operation& op = *instruction.op;
  switch (pending.hold) {
    case Hold::kResult:
      if (HandsOverRegisters(program.target, instruction)) return When(true, pending, true);
      return RegisterConflict(instruction, queues, pending);
    case Hold::kSource:
      return RegisterConflict(instruction, queues, pending);
    case Hold::kTranslation:
      return ReplayConflict(program.target, instruction);
    case Hold::kInvalidate:
      return When(op.IsVmem() && op.Has(Trait::kLoad) && !op.Has(Trait::kScratch) && op.scope < Scope::kDevice, pending,
                  false);
    case Hold::kScopedStore:
      return When(op.ArrivesAtBarrier() && FlagFollows(program, at, pending.producer), pending, false);
    case Hold::kCounter:
      return When(instruction.transfer == Transfer::kReturn, pending, true);
    case Hold::kScratchStore:
      return When(DeallocatesVgprs(program.target, op), pending, true);
    case Hold::kWriteback:
      return When(WritesSharedMemory(op) || op.ArrivesAtBarrier(), pending, Releases(op));
    case Hold::kDirtying:
      return When(op.Has(Trait::kWriteback) && op.scope >= Scope::kDevice, pending, false);
    case Hold::kAcquire:
      return When(op.Has(Trait::kInvalidate), pending, false);
    case Hold::kLdsAccess:
      return When(op.ArrivesAtBarrier(), pending, false);
    case Hold::kDirectLoad: {
      const bool touches = op.Has(Trait::kTouchesLds);
      const bool proven = touches && ProvablySameLdsBytes(program, pending.producer, at);
      return When(proven || (is_overdue && (touches || op.ArrivesAtBarrier() || Releases(op))), pending, proven);
    }
    case Hold::kOverdueDirectLoad:
    case Hold::kNoDirectLoadYet:
      break;
  }
  return std::nullopt;
}

Finding DescribeConflict(const Program& program, const QueueModel& queues, uint32_t at, const Pending& pending,
                         const Conflict& conflict) {
  Finding finding = {.rule = conflict.rule,
                     .severity = conflict.severity,
                     .instruction = at,
                     .producer = pending.producer,
                     .registers = conflict.registers,
                     .message = MessageFor(program, at, pending, conflict),
                     .producer_note = NoteFor(program, queues, pending),
                     .evidence = conflict.evidence};
  if (conflict.hazard != nullptr) finding.hazard = conflict.hazard->name;
  return finding;
}

}  // namespace wavecnt::inline verifier
