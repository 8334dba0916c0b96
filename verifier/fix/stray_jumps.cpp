#include "verifier/fix/stray_jumps.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "lanes/cells.h"
#include "models/semantics.h"

namespace wavecnt::inline verifier {
namespace {

// Where the low word of an address is.
struct HeldAddress {
  static constexpr uint32_t kAnyLane = UINT32_MAX;

  int reg = 0;
  uint32_t lane = kAnyLane;
  bool is_astray = false;  // No jump to it is allowed for, as once something has been added.
};

// A move, or a choice between two sources.
bool OnlyCopies(const Calculation& how) {
  const Formula& formula = FormulaOf(how);
  return formula.counts ? formula.sources == 1 : formula.flag != FlagUse::kNone;
}

class StrayFinder {
 public:
  enum class Origin : uint8_t { kMade, kCall };

  StrayFinder(const Program& program, Origin origin) : program_(program), origin_(origin) {
    for (const Function& function : program.functions) {
      for (const Block& block : function.blocks) {
        if (origin == Origin::kCall || !program.instructions[block.end - 1].CallsFunction()) continue;
        for (const uint32_t target : program.TargetsOf(block.end - 1)) callers_[target].emplace_back(&function, &block);
      }
    }
  }

  // The address is held so just before the instruction `at` of the block. `resume` is where it leads, if it is
  // a subroutine's return address.
  bool GoesAstray(const Function& function, const Block& block, uint32_t at, HeldAddress held,
                  uint32_t resume = kNowhere) {
    resume_ = resume;
    seen_.clear();
    work_ = {{&function, &block, at, held}};
    while (!work_.empty()) {
      const Place place = work_.back();
      work_.pop_back();
      if (Follow(place)) return true;
    }
    return false;
  }

 private:
  struct Place {
    const Function* function;
    const Block* block;
    uint32_t at;
    HeldAddress held;
  };

  void Add(const Place& place) {
    if (seen_.emplace(place.block, place.at, place.held.reg, place.held.lane, place.held.is_astray).second)
      work_.push_back(place);
  }

  void AddSuccessors(const Function& function, const Block& block, HeldAddress held) {
    for (const Edge edge : block.successors)
      Add({&function, &function.blocks[edge.block], function.blocks[edge.block].begin, held});
  }

  // Up to the end of its block, or to where the register is written. Returns whether it leads astray.
  bool Follow(Place place) {
    while (place.at < place.block->end) {
      const Instruction& instruction = program_.instructions[place.at++];
      if (LeadsAstray(instruction, place)) return true;
      for (const HeldAddress result : ResultsOf(instruction, place.held))
        Add({place.function, place.block, place.at, result});
      if (Overwrites(*instruction.op, place.held)) return false;
    }
    Leave(place);
    return false;
  }

  void Leave(const Place& place) {
    const uint32_t last = place.block->end - 1;
    const Transfer transfer = program_.instructions[last].transfer;
    const int reg = place.held.reg;
    if (transfer != Transfer::kCall || !ResultsOfCall(last).Has(reg))
      AddSuccessors(*place.function, *place.block, place.held);
    if (transfer == Transfer::kReturn) Return(*place.function, place.held);
    if (!program_.instructions[last].CallsFunction()) return;

    // A callee has no business with its caller's return address. Those that are saved in lanes are not followed there.
    HeldAddress passed = place.held;
    const bool is_callers = origin_ == Origin::kCall && transfer == Transfer::kCall;
    if (is_callers && passed.lane != HeldAddress::kAnyLane) return;
    passed.is_astray = passed.is_astray || is_callers;
    for (const uint32_t target : program_.TargetsOf(last)) {
      if (const Function* callee = program_.FunctionStartingAt(target))
        Add({callee, callee->blocks.data(), target, passed});
    }
  }

  const Cells& ResultsOfCall(uint32_t call) {
    const auto [found, is_new] = results_.try_emplace(program_.instructions[call].target);
    if (is_new) found->second = CalleeOf(program_, call).results;
    return found->second;
  }

  // To every caller, but only as a result. What a callee leaves alone has gone past its own call already.
  void Return(const Function& from, HeldAddress held) {
    absl::flat_hash_set<uint32_t> seen = {from.entry()};
    for (std::vector<uint32_t> entries = {from.entry()}; !entries.empty();) {
      const auto callers = callers_.find(entries.back());
      entries.pop_back();
      if (callers == callers_.end()) continue;
      for (const auto& [function, block] : callers->second) {
        if (ResultsOfCall(block->end - 1).Has(held.reg)) AddSuccessors(*function, *block, held);
        const bool is_tail_call = program_.instructions[block->end - 1].transfer == Transfer::kTailCall;
        if (is_tail_call && seen.insert(function->entry()).second) entries.push_back(function->entry());
      }
    }
  }

  // Whether the graph allows for this jump to the very address. A return is taken to go back to its own call.
  bool IsExpected(const Instruction& jump, const Place& place) const {
    const bool ends_subroutine = jump.transfer == Transfer::kSubroutineReturn;
    if (origin_ == Origin::kMade) return !ends_subroutine && jump.transfer != Transfer::kReturn;
    if (resume_ == kNowhere) return !ends_subroutine && !jump.op->IsCall();
    return ends_subroutine && std::ranges::all_of(place.block->successors, [&](Edge edge) {
             return place.function->blocks[edge.block].begin == resume_;
           });
  }

  // A load by an address from s_getpc is among the PcAddresses, and one by a return address is not.
  bool LeadsAstray(const Instruction& instruction, const Place& place) const {
    const Operation& op = *instruction.op;
    const HeldAddress held = place.held;
    if (instruction.HasOpenTarget())
      return op.Find(Role::kSource0).Contains(held.reg) && (held.is_astray || !IsExpected(instruction, place));
    return origin_ == Origin::kCall && op.IsMemory() && std::ranges::any_of(op.operands, [&](const Operand& operand) {
             const bool is_address = operand.role == Role::kAddress || operand.role == Role::kDescriptor;
             return is_address && operand.registers.first == held.reg && held.lane == HeldAddress::kAnyLane;
           });
  }

  std::optional<std::pair<int, uint32_t>> LaneOf(const Operation& op) const {
    return NamedLane(op, static_cast<uint32_t>(program_.target.wave_size));
  }

  bool Overwrites(const Operation& op, HeldAddress held) const {
    if (op.Is(Special::kWriteLane)) return LaneOf(op) == std::pair(held.reg, held.lane);
    return std::ranges::any_of(op.operands, [&](const Operand& operand) {
      return operand.written && !operand.indexed && operand.registers.Contains(held.reg);
    });
  }

  // What an ALU instruction makes of it.
  std::vector<HeldAddress> ResultsOf(const Instruction& instruction, HeldAddress held) const {
    const Operation& op = *instruction.op;
    const auto holds = [&](const Operand& operand) {
      const bool is_source = !operand.written && (operand.role != Role::kOldValue || op.IsSalu());
      return is_source && ReachOf(operand).Contains(held.reg);
    };
    const auto* source = std::ranges::find_if(op.operands, holds);
    if (source == op.operands.end() || (!op.IsSalu() && !op.IsValu()) || op.flow != Flow::kNext) return {};

    if (const std::optional<std::pair<int, uint32_t>> lane = LaneOf(op)) {
      if (op.Is(Special::kWriteLane)) {
        if (source->registers.IsVector()) return {};
        return {{lane->first, lane->second, held.is_astray}};
      }
      if (held.lane != HeldAddress::kAnyLane && held.lane != lane->second) return {};
    }

    // A symbol, or a number that has been worked out, is a part of the address itself.
    const bool names_place = origin_ == Origin::kMade && (instruction.has_symbol || instruction.makes_address);
    std::vector<HeldAddress> results;
    for (size_t index = 0; index < op.operands.size(); ++index) {
      const Operand& result = op.operands[index];
      if (!result.written || result.implicit || op.Has(Trait::kCompare)) continue;
      const bool is_second_half = op.Has(Trait::kDual) && op.recipe->calculations[1].destination == index;
      const Calculation& how = op.recipe->calculations[is_second_half ? 1 : 0];
      const auto takes_it = [&](const Ingredient& one) {
        return one.kind == Ingredient::Kind::kOperand && holds(op.operands[one.number]);
      };
      if (op.Has(Trait::kDual) && std::ranges::none_of(how.sources, takes_it)) continue;
      const bool copies = how.formula != 0 ? OnlyCopies(how) : op.recipe->crossing != Crossing::kNone;
      const int word = copies ? std::clamp(held.reg - source->registers.first, 0, result.registers.count - 1) : 0;
      results.push_back({result.registers.first + word, result.registers.IsVector() ? held.lane : HeldAddress::kAnyLane,
                         held.is_astray || (!copies && !names_place)});
    }
    return results;
  }

  const Program& program_;
  Origin origin_;
  uint32_t resume_ = kNowhere;
  absl::flat_hash_map<uint32_t, std::vector<std::pair<const Function*, const Block*>>> callers_;  // By the callee.
  absl::flat_hash_set<std::tuple<const Block*, uint32_t, int, uint32_t, bool>> seen_;
  absl::flat_hash_map<uint32_t, Cells> results_;  // By the callee too.
  std::vector<Place> work_;
};

}  // namespace

std::set<uint32_t> CallsWithStrayReturns(const Program& program) {
  StrayFinder finder(program, StrayFinder::Origin::kCall);
  absl::flat_hash_map<std::pair<const Function*, int>, bool> by_callee;  // Most callees have many callers.

  std::set<uint32_t> calls;
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      const uint32_t at = block.end - 1;
      const RegisterRange link = program.op(at).Find(Role::kDestination);
      if (!program.op(at).IsCall() || link.empty()) continue;
      const auto in_subroutine = [&](Edge edge) {
        const Block& first = function.blocks[edge.block];
        return edge.taken && finder.GoesAstray(function, first, first.begin, {link.first}, at + 1);
      };
      const auto in_callee = [&](uint32_t target) {
        const Function* callee = program.FunctionStartingAt(target);
        if (callee == nullptr || program.instructions[at].transfer != Transfer::kCall) return false;
        const auto [found, is_new] = by_callee.try_emplace({callee, link.first});
        if (is_new) found->second = finder.GoesAstray(*callee, callee->blocks.front(), target, {link.first});
        return found->second;
      };
      if (std::ranges::any_of(block.successors, in_subroutine) || std::ranges::any_of(program.TargetsOf(at), in_callee))
        calls.insert(at);
    }
  }
  return calls;
}

std::vector<PcAddress> WithAbsoluteAddresses(const Program& program, std::vector<PcAddress> addresses) {
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const Instruction& instruction = program.instructions[at];
    const Operation& op = *instruction.op;
    if (!instruction.has_symbol || instruction.pc_relative || op.flow != Flow::kNext ||
        op.Find(Role::kDestination).empty())
      continue;
    for (const std::optional<int64_t>& constant : op.constants) {
      if (constant) addresses.push_back({at, static_cast<uint64_t>(*constant), at, at});
    }
  }
  return addresses;
}

std::set<uint32_t> MakersOfStrayJumps(const Program& program, const std::set<uint32_t>& makers) {
  StrayFinder finder(program, StrayFinder::Origin::kMade);
  std::set<uint32_t> found;
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      for (auto at = makers.lower_bound(block.begin); at != makers.end() && *at < block.end; ++at) {
        const Operation& op = program.op(*at);
        const bool adds = program.instructions[*at].has_symbol && !OnlyCopies(op.recipe->calculations[0]);
        if (finder.GoesAstray(function, block, *at + 1, {.reg = op.Find(Role::kDestination).first, .is_astray = adds}))
          found.insert(*at);
      }
    }
  }
  return found;
}

bool HasOpenJump(const Program& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& instruction) {
    return instruction.HasOpenTarget() && instruction.transfer != Transfer::kReturn &&
           instruction.transfer != Transfer::kSubroutineReturn;
  });
}

}  // namespace wavecnt::inline verifier
