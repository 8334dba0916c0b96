#include "analysis/transfers.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/address_paths.h"
#include "analysis/graph.h"
#include "analysis/jump_targets.h"

namespace wavecnt::inline analysis {
namespace {

void SetTarget(Program& program, Instruction& instruction, uint64_t address) {
  instruction.target =
      program.InstructionAt(address, static_cast<uint32_t>(&instruction - program.instructions.data()));
  if (instruction.target != kNowhere) program.instructions[instruction.target].is_target = true;
}

bool TargetIsFunction(const Program& program, const Instruction& instruction) {
  const Label* label = instruction.target == kNowhere ? nullptr : program.LabelOf(instruction.target);
  return label != nullptr && label->is_function;
}

Transfer KindOfCall(const Program& program, const Instruction& call) {
  if (call.op->Find(Role::kDestination) == kReturnAddress || TargetIsFunction(program, call)) return Transfer::kCall;
  return call.target == kNowhere ? Transfer::kUnknown : Transfer::kSubroutineCall;
}

// A label or a count of words may lead just past the last instruction, where a fragment ends.
bool LeavesSection(const Program& program, const Instruction& branch, uint64_t address) {
  const auto after = std::ranges::lower_bound(program.instructions, address, {}, &Instruction::address);
  if (after == program.instructions.begin() || branch.target != kNowhere) return false;
  const uint64_t end = std::prev(after)->NextAddress();
  return address == end || (branch.has_symbol && address > end);
}

void ResolveDirect(Program& program, Instruction& instruction) {
  const Operation& op = *instruction.op;
  const uint64_t address =
      instruction.has_symbol ? static_cast<uint64_t>(op.constants[0].value_or(0)) : instruction.OffsetTarget();
  SetTarget(program, instruction, address);
  if (op.flow == Flow::kCall) {
    instruction.transfer = KindOfCall(program, instruction);
  } else if (instruction.target != kNowhere || LeavesSection(program, instruction, address)) {
    instruction.transfer = op.flow == Flow::kBranch ? Transfer::kBranch : Transfer::kConditional;
  } else {
    instruction.transfer = Transfer::kUnknown;
  }
}

Transfer KindOfJump(const Program& program, const Instruction& jump) {
  if (jump.op->flow == Flow::kIndirectCall) return KindOfCall(program, jump);
  if (jump.target != kNowhere) return TargetIsFunction(program, jump) ? Transfer::kTailCall : Transfer::kBranch;
  return jump.op->Find(Role::kSource0) == kReturnAddress ? Transfer::kReturn : Transfer::kUnknown;
}

void SetAddresses(Program& program, uint32_t index, const std::set<uint64_t>& addresses) {
  Instruction& jump = program.instructions[index];
  std::vector<uint32_t> targets;
  std::set<Transfer> kinds;
  for (const uint64_t address : addresses) {
    SetTarget(program, jump, address);
    targets.push_back(jump.target);
    kinds.insert(KindOfJump(program, jump));
  }
  const bool is_known = kinds.size() == 1 && std::ranges::count(targets, kNowhere) == 0;
  jump.target = is_known ? targets.front() : kNowhere;
  jump.transfer = KindOfJump(program, jump);
  program.jump_tables.erase(index);
  if (is_known && targets.size() > 1) program.jump_tables[index] = std::move(targets);
}

// The jumps that straight code does not settle. Their targets make the graph, and the graph gives their targets, so
// the two are worked out in turn until they agree.
class DistantJumps {
 public:
  DistantJumps(Program& program, const std::vector<uint32_t>& jumps)
      : program_(program),
        covered_(program.instructions.size()),
        steps_left_(kStepsPerInstruction * program.instructions.size() + kLeastSteps) {
    for (const uint32_t jump : jumps) jumps_[jump];
  }

  void Run() {
    std::set<uint32_t> entries = {0};
    for (const Label& label : program_.labels) {
      if (label.is_function) entries.insert(label.instruction);
    }
    for (const uint32_t entry : entries) Follow(entry);
    for (uint32_t at = 0; at < program_.instructions.size(); ++at) {
      const Transfer transfer = program_.instructions[at].transfer;
      if (transfer != Transfer::kCall && transfer != Transfer::kTailCall) continue;
      const std::span<const uint32_t> callees = program_.TargetsOf(at);
      for (const uint32_t callee : std::vector(callees.begin(), callees.end())) {
        if (entries.insert(callee).second) Follow(callee);
      }
    }
    // What is left may be a function that nothing declares, or dead code, which must not unsettle the rest.
    for (const Label& label : program_.labels) {
      if (covered_[label.instruction] || label.name.starts_with(".L")) continue;
      Settle();
      Follow(label.instruction);
    }
    Settle();
    for (const auto& [jump, found] : jumps_) SetAddresses(program_, jump, {});
  }

 private:
  static constexpr size_t kStepsPerInstruction = 64;
  static constexpr size_t kLeastSteps = 1'000'000;
  static constexpr size_t kPathStepsForOne = 16;  // A path passes over most instructions.

  void Follow(uint32_t entry) {
    for (bool trusts = true; !jumps_.empty();) {
      const std::vector<Block> blocks = steps_left_ == 0 ? std::vector<Block>() : BuildGraph(program_, entry);
      std::map<uint32_t, JumpAddresses> met;
      bool has_unknown_call = false;
      for (const Block& block : blocks) {
        std::fill(covered_.begin() + block.begin, covered_.begin() + block.end, true);
        steps_left_ -= std::min<size_t>(steps_left_, block.end - block.begin);
        const Instruction& last = program_.instructions[block.end - 1];
        has_unknown_call = has_unknown_call || (last.transfer == Transfer::kUnknown && last.op->IsCall());
        const auto jump = jumps_.find(block.end - 1);
        if (jump != jumps_.end() && last.transfer != Transfer::kSubroutineReturn) met.insert(*jump);
      }
      AddAddresses(blocks, trusts, met);
      if (Update(met)) continue;
      if (!has_unknown_call || !std::exchange(trusts, false)) return;
    }
  }

  // Joining the values of all paths settles most jumps. Shared code that jumps back to where it came from gets the
  // addresses of all its users that way, so such a jump is followed along each path instead.
  void AddAddresses(const std::vector<Block>& blocks, bool trusts, std::map<uint32_t, JumpAddresses>& met) {
    std::map<uint32_t, JumpAddresses> by_values = met;
    std::erase_if(by_values, [&](const auto& jump) { return by_paths_.contains(jump.first); });
    AddJumpAddresses(program_, blocks, trusts, by_values);
    for (const auto& [at, found] : by_values) {
      const Operation& op = program_.op(at);
      const bool is_mixed =
          !op.IsCall() && op.Find(Role::kSource0) != kReturnAddress && (found.is_open || found.addresses.size() > 1);
      if (is_mixed) {
        by_paths_.insert(at);
      } else {
        met[at] = found;
      }
    }
    std::set<uint32_t> followed;
    for (const auto& [at, found] : met) {
      if (by_paths_.contains(at)) followed.insert(at);
    }
    if (followed.empty()) return;
    std::optional<AddressPaths> paths = FollowAddressPaths(program_, blocks, followed, trusts);
    steps_left_ -=
        std::min(steps_left_, paths ? paths->instructions / kPathStepsForOne : kLeastSteps / kPathStepsForOne);
    for (const uint32_t at : followed) {
      JumpAddresses& found = met[at];
      JumpAddresses more = paths ? paths->jumps[at] : JumpAddresses{{}, true, true};
      found.addresses.merge(more.addresses);
      found.can_run = found.can_run || more.can_run;
      found.is_open = found.is_open || more.is_open;
    }
  }

  // Returns whether the graph has changed.
  bool Update(const std::map<uint32_t, JumpAddresses>& met) {
    bool changed = false;
    for (const auto& [at, found] : met) {
      const std::span<const uint32_t> old = program_.TargetsOf(at);
      const std::vector<uint32_t> before(old.begin(), old.end());
      jumps_[at] = found;
      SetAddresses(program_, at, found.is_open ? std::set<uint64_t>() : found.addresses);
      changed = changed || !std::ranges::equal(before, program_.TargetsOf(at));
      pending_.insert(at);
    }
    return changed;
  }

  // Takes the jumps that have been met out of the search. If that was cut short, nothing is known of them.
  void Settle() {
    for (const uint32_t at : std::exchange(pending_, {})) {
      Instruction& jump = program_.instructions[at];
      if (steps_left_ == 0) {
        SetAddresses(program_, at, {});
      } else if (!jumps_[at].can_run && jump.transfer == Transfer::kUnknown && !jump.op->IsCall()) {
        jump.transfer = Transfer::kEnd;
      }
      jumps_.erase(at);
    }
  }

  Program& program_;
  std::map<uint32_t, JumpAddresses> jumps_;
  std::set<uint32_t> pending_;
  std::set<uint32_t> by_paths_;  // The jumps whose addresses are followed along each path.
  std::vector<bool> covered_;
  size_t steps_left_;
};

void ResolveComputed(Program& program, const std::vector<uint32_t>& jumps) {
  const std::map<uint32_t, NearJump> near = FindNearJumps(program);
  for (const uint32_t jump : jumps) {
    const auto found = near.find(jump);
    SetAddresses(program, jump, found == near.end() ? std::set<uint64_t>() : std::set{found->second.address});
  }
  const auto is_get_pc = [](const Operation* op) { return op->action.function == ScalarFunction::kGetPc; };
  const auto makes_return_address = [&](const Instruction& instruction) {
    return is_get_pc(instruction.op) && instruction.op->Writes(kReturnAddress);
  };
  if (jumps.empty() || (near.empty() && std::ranges::none_of(program.forms, is_get_pc))) return;
  // A return is worth a second look only if some s_getpc makes an address in its registers.
  const bool doubts_returns = std::ranges::any_of(program.instructions, makes_return_address);
  const auto is_straight = [&](uint32_t jump) {
    const auto found = near.find(jump);
    return found != near.end() && found->second.get_pc <= jump && program.RunsStraight(found->second.get_pc, jump);
  };
  // A jump that has been resolved may lead into the straight code that settled another, which is then in doubt too.
  std::vector<uint32_t> doubtful;
  for (size_t before = 0;; before = doubtful.size()) {
    doubtful.clear();
    for (const uint32_t jump : jumps) {
      const bool is_return =
          program.op(jump).flow == Flow::kIndirectJump && program.op(jump).Find(Role::kSource0) == kReturnAddress;
      if (!is_straight(jump) && (doubts_returns || !is_return || near.contains(jump))) doubtful.push_back(jump);
    }
    if (doubtful.size() == before) return;
    DistantJumps(program, doubtful).Run();
  }
}

}  // namespace

void ResolveTransfers(Program& program) {
  std::vector<uint32_t> computed;
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    Instruction& instruction = program.instructions[index];
    program.PrefetchAhead(index);
    switch (instruction.op->flow) {
      case Flow::kNext:
        break;
      case Flow::kBranch:
      case Flow::kConditionalBranch:
      case Flow::kCall:
        ResolveDirect(program, instruction);
        break;
      case Flow::kIndirectCall:
      case Flow::kIndirectJump:
      case Flow::kRelativeJump:
        computed.push_back(index);
        break;
      case Flow::kEnd:
        instruction.transfer = Transfer::kEnd;
        break;
      case Flow::kUnmodelled:
        instruction.transfer = Transfer::kUnknown;
        break;
    }
  }
  ResolveComputed(program, computed);
}

}  // namespace wavecnt::inline analysis
