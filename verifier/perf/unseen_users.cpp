#include "verifier/perf/unseen_users.h"

#include <algorithm>
#include <set>

#include "analysis/extents.h"
#include "analysis/pc_addresses.h"
#include "verifier/fix/distances.h"
#include "verifier/fix/stray_jumps.h"

namespace wavecnt::inline verifier {
namespace {

std::set<uint32_t> SubroutineEntries(const Program& program) {
  std::set<uint32_t> entries;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    if (program.instructions[at].transfer == Transfer::kSubroutineCall)
      entries.insert(program.TargetsOf(at).begin(), program.TargetsOf(at).end());
  }
  return entries;
}

void AddNamedPlaces(const Program& program, const std::set<uint32_t>& subroutines, std::vector<uint32_t>& starts) {
  const auto add = [&](uint32_t at) {
    if (at == kNowhere) return;
    const Function* function = program.FunctionStartingAt(at);
    // These two are tuned for whatever may come before them.
    const bool is_callable = function != nullptr && function->callable;
    const bool varies = function == nullptr && program.instructions[at].variance != Variance::kNone;
    if (subroutines.contains(at) || (!is_callable && !varies)) starts.push_back(at);
  };
  for (const SymbolOffset& offset : program.link->symbol_offsets) {
    if (offset.address == offset.label) add(program.InstructionAt(offset.address));
  }
  for (const Label& label : program.labels) {
    const bool is_symbol = label.is_global && !label.name.starts_with('<');
    if (is_symbol &&
        (subroutines.contains(label.instruction) || program.FunctionStartingAt(label.instruction) == nullptr))
      add(label.instruction);
  }
  // A skipped branch by a count of words lands somewhere within that count.
  for (const SkippedDistance& skipped : program.link->skipped_distances) {
    if (skipped.kind != SkippedDistance::Kind::kBranch) continue;
    const uint64_t back = 4 * static_cast<uint64_t>(std::max(0, -skipped.words));
    const uint64_t ahead = 4 * static_cast<uint64_t>(std::max(0, skipped.words));
    for (auto next = std::ranges::lower_bound(program.instructions, skipped.address - back, {}, &Instruction::address);
         next != program.instructions.end() && next->address <= skipped.address + ahead; ++next)
      starts.push_back(static_cast<uint32_t>(next - program.instructions.begin()));
  }
}

// A jump that is not followed may lead to any code that nothing else reaches, and to any subroutine.
void AddTargetsOfUnknownJumps(const Program& program, const std::vector<uint32_t>& users,
                              const std::set<uint32_t>& subroutines, std::vector<uint32_t>& starts) {
  starts.insert(starts.end(), subroutines.begin(), subroutines.end());
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const Instruction& instruction = program.instructions[at];
    if (users[at] == 0 && !IsFiller(instruction) && !instruction.is_data && instruction.op->unit != Unit::kUnknown)
      starts.push_back(at);
  }
}

bool IsTunedForCallers(const Program& program, uint32_t at) {
  const Function* function = program.FunctionStartingAt(at);
  return function != nullptr && function->callable;
}

// It, or a call that is not followed, may also lead to any address that is made for no jump in sight.
void AddMadeAddresses(const Program& program, const std::vector<PcAddress>& addresses, std::vector<uint32_t>& starts) {
  for (const PcAddress& made : addresses) {
    const uint32_t at = program.InstructionAt(made.address);
    if (at != kNowhere && program.instructions[made.instruction].target == kNowhere &&
        !program.instructions[at].is_data && !IsTunedForCallers(program, at))
      starts.push_back(at);
  }
}

// A kernel is tuned for a launch, with nothing in flight, though another may jump to it.
void AddCalledKernels(const Program& program, std::vector<uint32_t>& starts) {
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const Transfer transfer = program.instructions[at].transfer;
    if (transfer != Transfer::kCall && transfer != Transfer::kTailCall) continue;
    for (const uint32_t target : program.TargetsOf(at)) {
      if (!IsTunedForCallers(program, target)) starts.push_back(target);
    }
  }
}

void AddStrayTargets(const Program& program, const std::vector<PcAddress>& addresses, std::vector<uint32_t>& starts) {
  std::set<std::pair<uint32_t, uint32_t>> stretches;
  for (const Distance& reach : ReachOfStrayJumps(program, addresses)) stretches.insert(InstructionsIn(program, reach));
  uint32_t at = 0;
  for (const auto& [first, end] : stretches) {
    for (at = std::max(at, first); at < end; ++at) starts.push_back(at);
  }
}

// Each function is read as if its wave came to it, and back from a call, in no special mode. A gap there says that
// registers may have other numbers.
bool PassesModeOn(const Program& program, const Function& function) {
  const auto leaves = [&](uint32_t at) {
    using enum Transfer;
    return EnumSet<Transfer>{kCall, kTailCall, kReturn}.Has(program.instructions[at].transfer);
  };
  return std::ranges::any_of(function.gaps, leaves, &Gap::instruction) ||
         std::ranges::any_of(function.blocks, [&](const Block& block) {
           return leaves(block.end - 1) && program.instructions[block.end - 1].mode.expert_scheduling;
         });
}

// Whether another setting could give it another mode, or another index.
bool HasVaryingMode(const Program& program, const Function& function) {
  const auto varies = [&](const Block& block) {
    return std::ranges::any_of(std::span(program.instructions).subspan(block.begin, block.end - block.begin),
                               [](const Instruction& instruction) { return instruction.variance != Variance::kNone; });
  };
  const auto has_mode = [&](const Operation& op) {
    return op.Is(Special::kIndexOn) || op.Is(Special::kSetVgprMsb) || op.Has(Trait::kRelative) ||
           (op.Is(Special::kSetRegister) && program.target.Has(Capability::kExpertScheduling));
  };
  return program.sources->has_variance && std::ranges::any_of(function.blocks, varies) &&
         program.HasOperation(function, has_mode);
}

// Whatever calls, or is called, may then run in that mode.
void AddFunctionsInOtherModes(const Program& program, std::vector<uint32_t>& starts) {
  bool is_passed_on = false;
  for (const Function& function : program.functions) {
    const bool varies = HasVaryingMode(program, function);
    if (varies) starts.push_back(function.entry());
    is_passed_on = is_passed_on || varies || PassesModeOn(program, function);
  }
  if (!is_passed_on) return;
  for (const Function& function : program.functions) {
    if (function.callable) starts.push_back(function.entry());
    for (const Block& block : function.blocks) {
      if (program.instructions[block.end - 1].transfer == Transfer::kCall) starts.push_back(block.end - 1);
    }
  }
}

std::vector<uint32_t> UnseenStarts(const Program& program, const std::vector<uint32_t>& users) {
  const std::set<uint32_t> subroutines = SubroutineEntries(program);
  std::vector<uint32_t> starts;
  AddNamedPlaces(program, subroutines, starts);
  bool has_unknown_jump = false;
  for (const Function& function : program.functions) {
    for (const Gap& label : function.unreached_labels) {
      if (!program.annotation(label.instruction).ignored.rules.Has(Rule::kUnchecked))
        starts.push_back(label.instruction);
    }
    for (const Gap& gap : function.gaps)
      has_unknown_jump = has_unknown_jump || program.op(gap.instruction).flow != Flow::kNext;
  }
  if (has_unknown_jump) AddTargetsOfUnknownJumps(program, users, subroutines, starts);
  std::vector<PcAddress> made;
  if (has_unknown_jump || std::ranges::any_of(program.instructions, &Instruction::HasOpenTarget))
    made = WithAbsoluteAddresses(program, FindPcAddresses(program).addresses);
  if (has_unknown_jump || HasOpenJump(program)) AddMadeAddresses(program, made, starts);
  AddStrayTargets(program, made, starts);
  AddCalledKernels(program, starts);
  AddFunctionsInOtherModes(program, starts);
  return starts;
}

}  // namespace

std::vector<bool> ReachedByUnseenUsers(const Program& program, const std::vector<uint32_t>& users) {
  using enum Transfer;
  constexpr EnumSet<Transfer> kJumping = {kBranch, kConditional, kSubroutineCall};
  constexpr EnumSet<Transfer> kGoingOn = {kNext, kConditional, kCall, kSubroutineCall};
  std::vector<bool> reached(program.instructions.size());
  for (std::vector<uint32_t> work = UnseenStarts(program, users); !work.empty();) {
    const uint32_t at = work.back();
    work.pop_back();
    if (at == kNowhere || reached[at]) continue;
    reached[at] = true;
    const Instruction& instruction = program.instructions[at];
    if (kJumping.Has(instruction.transfer)) std::ranges::copy(program.TargetsOf(at), std::back_inserter(work));
    if (kGoingOn.Has(instruction.transfer) || instruction.op->IsCall()) work.push_back(program.FallThrough(at));
  }
  return reached;
}

}  // namespace wavecnt::inline verifier
