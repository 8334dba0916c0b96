#include "analysis/signal_reads.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <set>

#include "analysis/graph.h"
#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

// A wait with a back-off and a broadcast through LDS is far shorter.
constexpr size_t kLongestPollLoop = 256;
constexpr int kMostStepsOfValue = 4096;
constexpr int kFurthestPeeledPoll = 48;

bool TouchesGlobalMemory(const Operation& op) { return (op.IsVmem() || op.IsSmem()) && !op.Has(Trait::kScratch); }

bool IsAddressOfAccess(const Operand& operand) {
  return !operand.written &&
         (operand.role == Role::kAddress || operand.role == Role::kDescriptor || operand.role == Role::kOffset);
}

bool Compares(const Operation& op) {
  return op.Has(Trait::kCompare) || (op.IsSalu() && IsComparison(op.action.function));
}

bool TestsEquality(const Operation& comparison) {
  const auto compute = FormulaOf(comparison.recipe->calculations.front()).compute;
  return std::ranges::any_of(
      std::array{ScalarFunction::kEqual, ScalarFunction::kNotEqual}, [&](ScalarFunction function) {
        return comparison.action.function == function || compute == SemanticsOf(function).formula.compute;
      });
}

// No loop that only waits has one of these.
bool IsWork(const Operation& op) {
  return op.IsMatrix() || op.IsCall() || (WritesGlobalMemory(op) && op.Find(Role::kDestination).empty());
}

// Goes once round a loop from a read back to it, and sees what each register then depends on.
class PollRound {
 public:
  PollRound(const Program& program, const std::vector<uint32_t>& round) : program_(program), round_(round) {
    for (const uint32_t at : round) {
      for (const Operand& operand : program.op(at).operands) {
        if (operand.written && operand.registers.first != kExec) Set(operand.registers, kCarried);
      }
    }
  }

  void Judge(ReadUse& use) {
    const Operation& read = program_.op(round_.back());
    Set(read.Find(Role::kDestination), kValue);
    // The first round settles what the loop only copies, or sets afresh.
    for (const uint32_t at : round_) Perform(at);
    exits_ = 0;
    does_work_ = false;
    Set(Registers(kExec, 2), 0);
    for (const uint32_t at : round_) Perform(at);
    use.polls = !does_work_ && (exits_ & kValue) != 0;
    use.is_endless = use.polls && exits_ == kValue;
  }

 private:
  using Marks = uint8_t;
  static constexpr Marks kValue = 1;
  static constexpr Marks kCarried = 2;    // From the round before, as a count is.
  static constexpr Marks kElsewhere = 4;  // From other memory, or a clock.

  void Set(RegisterRange range, Marks marks) { std::fill_n(marks_.begin() + range.first, range.count, marks); }
  Marks Of(RegisterRange range) const {
    Marks marks = 0;
    for (int reg = range.first; reg < range.end(); ++reg) marks |= marks_[static_cast<size_t>(reg)];
    return marks;
  }

  bool IsInLoop(uint32_t at) const { return std::ranges::count(round_, at) > 0; }

  void Perform(uint32_t at) {
    const Operation& op = program_.op(at);
    Marks sources = 0;
    Marks address = 0;
    for (const Operand& operand : op.operands) {
      const bool is_mask_of_lanes =
          operand.implicit && operand.registers.first == kExec && !op.IsSalu() && op.flow != Flow::kConditionalBranch;
      if (operand.written || is_mask_of_lanes) continue;
      (IsAddressOfAccess(operand) ? address : sources) |= Of(operand.registers);
    }
    if (op.flow == Flow::kConditionalBranch && !(IsInLoop(program_.instructions[at].target) && IsInLoop(at + 1)))
      NoteExit(at, sources);
    const Marks result = op.IsMemory() ? Access(at, op, address, sources) : Compute(op, sources);
    for (const Operand& operand : op.operands) {
      if (operand.written) Set(operand.registers, result);
    }
  }

  // Compilers write a jump as s_cbranch_execnz, and so make loops that no wave can go round.
  void NoteExit(uint32_t at, Marks tested) {
    const Condition condition = program_.op(at).condition;
    const bool tests_exec = condition == Condition::kExecZero || condition == Condition::kExecSet;
    const bool leaves_with_lanes = IsInLoop(at + 1) == (condition == Condition::kExecSet);
    does_work_ = does_work_ || (tested == 0 && tests_exec && leaves_with_lanes);
    exits_ |= tested == 0 && !tests_exec ? kElsewhere : tested;
  }

  // A poll gathers the lanes that are done in a mask. That mask is carried from round to round, but is no count of
  // tries, so it loses kCarried unless the loop has compared a carried value.
  Marks Compute(const Operation& op, Marks sources) {
    if (op.Is(Special::kGetRegister) || op.events.Has(Event::kMessageReturn)) return kElsewhere;
    const bool joins_masks = op.mask_action.form != MaskAction::Form::kNone;
    const bool is_gathered = joins_masks && std::ranges::any_of(op.operands, [&](const Operand& operand) {
                               return !operand.written && (Of(operand.registers) & kValue) != 0;
                             });
    return is_gathered && !has_counted_test_ ? sources & ~kCarried : NoteTest(op, sources);
  }

  Marks NoteTest(const Operation& op, Marks sources) {
    has_counted_test_ = has_counted_test_ || (Compares(op) && (sources & kCarried) != 0);
    return sources;
  }

  Marks Access(uint32_t at, const Operation& op, Marks address, Marks data) {
    if (op.IsLds()) {
      in_lds_ |= data;
      return in_lds_ == 0 ? kElsewhere : in_lds_;
    }
    if (!op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic})) return kElsewhere;
    // A compare-and-swap that retries with the value that it found is no poll: it emulates an atomic operation.
    const bool is_own = at == round_.back();
    does_work_ = does_work_ || address != 0 || (is_own && data != 0);
    return is_own ? kValue : kElsewhere;
  }

  const Program& program_;
  const std::vector<uint32_t>& round_;
  std::array<Marks, kRegisterSlots> marks_ = {};
  Marks in_lds_ = 0;
  Marks exits_ = 0;
  bool does_work_ = false;
  bool has_counted_test_ = false;
};

// The registers that hold what was computed from one read; and after them all of LDS, and all of scratch.
using Holders = std::bitset<kRegisterSlots + 2>;
constexpr size_t kLdsHolder = kRegisterSlots;
constexpr size_t kScratchHolder = kRegisterSlots + 1;

void SetHolders(RegisterRange range, bool holds, Holders& holders) {
  for (int reg = range.first; reg < range.end(); ++reg) holders[static_cast<size_t>(reg)] = holds;
}

// Returns whether the instruction takes the value, other than in an address.
bool PassValueOn(const Operation& op, Holders& holders) {
  bool takes = false;
  for (const Operand& operand : op.operands) {
    if (operand.written || IsAddressOfAccess(operand)) continue;
    for (int reg = operand.registers.first; reg < operand.registers.end(); ++reg)
      takes = takes || holders[static_cast<size_t>(reg)];
  }
  bool gives = takes && op.flops == 0 && !op.IsMemory();
  if (op.IsLds() && !op.Has(Trait::kTouchesLds)) {
    gives = takes;
  } else if (op.IsLds() || op.Has(Trait::kScratch) || op.Has(Trait::kBuffer)) {
    const size_t holder = op.IsLds() ? kLdsHolder : kScratchHolder;
    holders[holder] = holders[holder] || (takes && op.dwords <= 2);
    gives = holders[holder] && op.dwords <= 2;
  }
  for (const Operand& operand : op.operands) {
    if (operand.written && operand.registers.first != kExec) SetHolders(operand.registers, gives, holders);
  }
  return takes;
}

}  // namespace

bool ReadsGlobalMemory(const Operation& op) {
  return TouchesGlobalMemory(op) &&
         (op.Has(Trait::kLoad) || (op.Has(Trait::kAtomic) && !op.Find(Role::kDestination).empty()));
}

bool WritesGlobalMemory(const Operation& op) {
  return TouchesGlobalMemory(op) && op.traits.HasAny({Trait::kStore, Trait::kAtomic});
}

Residence ResidenceOf(const Program& program, const Function& kernel) {
  Residence residence = {.workgroup_processor_mode = !kernel.descriptor || kernel.descriptor->workgroup_processor_mode,
                         .splits_workgroups = kernel.descriptor && kernel.descriptor->splits_workgroups};
  for (const Block& block : kernel.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (program.instructions[at].annotation == 0) continue;
      residence.shares_die = residence.shares_die || program.annotation(at).same_die;
      residence.is_uncached = residence.is_uncached || program.annotation(at).uncached;
    }
  }
  return residence;
}

SignalReads::FunctionLoops::FunctionLoops(const Function& function)
    : blocks(function.blocks), nest(blocks), predecessors(Predecessors(blocks)) {
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    if (nest.last_latch[block] != kNowhere || nest.enclosing[block] != kNowhere)
      blocks_by_end.emplace(blocks[block].end, block);
  }
}

SignalReads::LoopBody SignalReads::FunctionLoops::BodyOf(uint32_t header, std::span<const uint32_t> latches) const {
  std::set<uint32_t> members = {header};
  size_t size = blocks[header].end - blocks[header].begin;
  for (std::vector<uint32_t> work(latches.begin(), latches.end()); !work.empty() && size <= kLongestPollLoop;) {
    const uint32_t block = work.back();
    work.pop_back();
    if (block < header || !members.insert(block).second) continue;
    size += blocks[block].end - blocks[block].begin;
    work.insert(work.end(), predecessors[block].begin(), predecessors[block].end());
  }
  LoopBody body;
  for (const uint32_t block : size <= kLongestPollLoop ? members : std::set<uint32_t>()) {
    for (uint32_t at = blocks[block].begin; at < blocks[block].end; ++at) body.push_back(at);
  }
  return body;
}

// Hand-written code may go on to its next flag by the label at which it polls.
const std::vector<SignalReads::LoopBody>& SignalReads::FunctionLoops::Around(uint32_t block) {
  const uint32_t header = nest.last_latch[block] != kNowhere ? block : nest.enclosing[block];
  const auto [found, is_new] = bodies.try_emplace(header);
  if (!is_new) return found->second;
  std::vector<uint32_t> latches;
  std::ranges::copy_if(predecessors[header], std::back_inserter(latches),
                       [&](uint32_t from) { return from >= header; });
  found->second.push_back(BodyOf(header, latches));
  for (size_t index = 0; latches.size() > 1 && index < latches.size(); ++index)
    found->second.push_back(BodyOf(header, std::span(latches).subspan(index, 1)));
  std::erase(found->second, LoopBody());
  return found->second;
}

ReadUse& SignalReads::PollOf(uint32_t read) {
  const auto [found, is_new] = uses_.try_emplace(read);
  ReadUse& use = found->second;
  const Function* function = is_new ? program_.FunctionAround(read) : nullptr;
  if (function == nullptr || program_.op(read).Find(Role::kDestination).empty()) return use;
  FunctionLoops& loops = loops_.try_emplace(function, *function).first->second;
  const auto block = loops.blocks_by_end.upper_bound(read);
  if (block == loops.blocks_by_end.end() || !loops.blocks[block->second].Contains(read)) return use;
  for (LoopBody round : loops.Around(block->second)) {
    const auto own = std::ranges::find(round, read);
    const auto does_work = [&](uint32_t at) { return at != read && IsWork(program_.op(at)); };
    if (own == round.end() || std::ranges::any_of(round, does_work)) continue;
    std::ranges::rotate(round, own + 1);
    PollRound(program_, round).Judge(use);
    if (!use.polls) continue;
    use.loop = std::move(round);
    break;
  }
  return use;
}

bool SignalReads::Polls(uint32_t read) { return PollOf(read).polls; }

bool SignalReads::IsPollNear(uint32_t test) {
  uint32_t at = test;
  for (int steps = 0; at != kNowhere && steps < kFurthestPeeledPoll; ++steps) {
    if (ReadsGlobalMemory(program_.op(at)) && !program_.op(at).IsSmem()) return Polls(at);
    const Instruction& instruction = program_.instructions[at];
    at = instruction.transfer == Transfer::kBranch ? instruction.target : program_.FallThrough(at);
  }
  return false;
}

void SignalReads::FollowValue(uint32_t read, ReadUse& use) {
  std::vector<std::pair<uint32_t, Holders>> work = {{program_.FallThrough(read), {}}};
  SetHolders(program_.op(read).Find(Role::kDestination), true, work.back().second);
  absl::flat_hash_map<uint32_t, Holders> entered;
  std::optional<bool> is_equality_first;
  for (int steps = 0; !work.empty();) {
    auto [at, holders] = work.back();
    work.pop_back();
    for (; at != kNowhere && holders.any() && steps < kMostStepsOfValue; ++steps) {
      const Instruction& instruction = program_.instructions[at];
      const Operation& op = *instruction.op;
      if (instruction.is_target) {
        if ((holders & ~entered[at]).none()) break;
        holders = entered[at] |= holders;
      }
      const bool takes = PassValueOn(op, holders);
      use.feeds_swap = use.feeds_swap || (takes && op.Has(Trait::kComparesAndSwaps));
      if (takes && Compares(op) && !is_equality_first) is_equality_first = TestsEquality(op);
      // A function's caller may test what it returns.
      const bool tests = (takes && (op.flow == Flow::kConditionalBranch || op.Writes(kExecPair))) ||
                         (instruction.transfer == Transfer::kReturn && holders[kVgpr0]);
      if (tests && !std::exchange(use.is_tested, true)) use.precedes_poll = IsPollNear(at);
      if (instruction.transfer != Transfer::kCall) {
        for (const uint32_t target : program_.TargetsOf(at)) work.emplace_back(target, holders);
      }
      at = op.CanFallThrough() ? program_.FallThrough(at) : kNowhere;
    }
  }
  use.is_tested_for_equality = use.is_tested && is_equality_first.value_or(false);
}

const ReadUse& SignalReads::Of(uint32_t read) {
  if (const auto found = followed_.find(read); found != followed_.end()) return *found->second;
  ReadUse& use = PollOf(read);
  FollowValue(read, use);
  use.is_tested = use.is_tested || use.polls;
  followed_[read] = &use;
  return use;
}

std::vector<uint32_t> FindPolls(const Program& program, const Function& function, SignalReads& reads) {
  std::vector<uint32_t> polls;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (ReadsGlobalMemory(program.op(at)) && reads.Polls(at)) polls.push_back(at);
    }
  }
  return polls;
}

}  // namespace wavecnt::inline analysis
