#include "lanes/slice.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/call_trees.h"
#include "analysis/claims.h"
#include "analysis/graph.h"
#include "analysis/post_dominators.h"
#include "lanes/divergence.h"
#include "models/semantics.h"

namespace wavecnt::inline lanes {
namespace {

constexpr uint32_t kLookBack = 32;

bool IsComputed(const Operation& op) {
  const Recipe& recipe = *op.recipe;
  return (recipe.calculations[0].formula != 0 || recipe.calculations[1].formula != 0 ||
          recipe.crossing != Crossing::kNone) &&
         std::ranges::none_of(op.operands, &Operand::indexed);
}

// A load whose result may be the same in every lane.
bool IsPlainLoad(const Operation& op) {
  if (!op.Has(Trait::kLoad) || op.traits.HasAny({Trait::kScratch, Trait::kGds, Trait::kAddsThreadId})) return false;
  if (IsBlockTransfer(op) || op.recipe->other_bits == OtherBits::kUnknown) return false;
  return (op.IsSmem() || op.Has(Trait::kFlatFormat) || op.Has(Trait::kTouchesLds)) &&
         std::ranges::none_of(op.operands, [](const Operand& operand) { return operand.half != Half::kBoth; });
}

// A guess, which spares the slice the arithmetic of most addresses in memory. An address that all lanes share is moved
// into its VGPR just before, or else is 0 beside a scalar base.
bool MayShareAddress(const Program& program, uint32_t first, uint32_t at) {
  const Operation& load = program.op(at);
  const auto* address = std::ranges::find_if(
      load.operands, [](const Operand& o) { return o.role == Role::kAddress && o.registers.IsVector(); });
  if (!load.IsVmem() || address == load.operands.end()) return true;
  for (const uint32_t earliest = std::max(first + kLookBack, at) - kLookBack; at > earliest;) {
    const Operation& op = program.op(--at);
    if (op.Writes(address->registers)) return op.Has(Trait::kDual) || op.Is(Special::kVectorMove);
  }
  return address->registers.count == 1;
}

// The bits of its sources that these bits of its result depend on: from the lowest up to some bit.
uint32_t SourceBits(const Operation& op, uint32_t result) {
  using enum ScalarFunction;
  const Calculation& how = op.recipe->calculations[0];
  if (result == 0 || op.Has(Trait::kDual)) return result == 0 ? 0 : UINT32_MAX;
  const Formula& formula = FormulaOf(how);
  const auto is = [&](ScalarFunction function) { return &formula == &SemanticsOf(function).formula; };
  const auto* number = std::ranges::find(how.sources, Ingredient::Kind::kNumber, &Ingredient::kind);
  if (number != how.sources.end() && is(kAnd))
    return result & static_cast<uint32_t>((uint64_t{1} << std::bit_width(number->number)) - 1);
  if (number != how.sources.end() && (is(kBitSet) || is(kBitClear))) return (2U << (number->number & 31)) - 1;
  return formula.counts || std::ranges::any_of(std::array{kAnd, kOr, kXor, kNot, kMultiply, kShiftLeft}, is)
             ? result
             : UINT32_MAX;
}

bool KeepsOldValue(const Step& step, const Operation& op, const Operand& result) {
  if (result.indexed) return true;
  return result.registers.IsVector() &&
         (step.is_divergent || (step.kind == Step::Kind::kCompute &&
                                (op.recipe->other_bits == OtherBits::kKept || op.recipe->crossing != Crossing::kNone)));
}

}  // namespace

RegisterRange TestedBy(const Operation& branch, const Target& target) {
  using enum Condition;
  if (branch.condition == kNone || branch.condition == kDebugger) return {};
  if (branch.condition == kSccZero || branch.condition == kSccSet) return Registers(kScc);
  return Registers(branch.condition == kVccZero || branch.condition == kVccSet ? kVcc : kExec, target.wave_size / 32);
}

LaneSlice::LaneSlice(const Program& program, const Function& function, const Interest& interest, bool follows_loads)
    : program_(program),
      function_(function),
      follows_loads_(follows_loads),
      slots_(program, function),
      blocks_(function.blocks.size()),
      live_in_(blocks_.size()) {
  std::vector<std::vector<bool>> divergent = FindDivergence(program, function);
  std::vector<PossibleModes> modes = FindModes(program, function);
  uint32_t steps = 0;
  const std::vector<uint32_t> joins = PostDominators(function.blocks);
  for (uint32_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = function.blocks[index];
    blocks_[index].join = joins[index];
    blocks_[index].is_divergent = std::move(divergent[index]);
    blocks_[index].modes = modes[index];
    blocks_[index].steps.reserve(block.end - block.begin);
    for (uint32_t at = block.begin; at < block.end; ++at) {
      Step& step = blocks_[index].steps.emplace_back(Prepare(block.begin, at, slots_.Of(program.op(at))));
      step.number = steps++;
      if (step.kind == Step::Kind::kCall && EntersCallee(block)) step.kind = Step::Kind::kUnknown;
      step.is_divergent = blocks_[index].is_divergent[at - block.begin];
      step.modes = modes[index];
      modes[index].Step(program.op(at));
      step.has_facts = !program.annotation(at).facts.empty();
      step.watch = std::max(interest(index, at), step.has_facts ? Watch::kIssue : Watch::kNone);
      is_for_timing_ = is_for_timing_ || step.watch == Watch::kTiming;
    }
  }
  Solve();
  for (uint32_t index = 0; index < blocks_.size(); ++index) {
    std::erase_if(blocks_[index].steps, [&](const Step& step) { return !step.runs && step.watch == Watch::kNone; });
    for (Step& step : blocks_[index].steps) {
      if (step.runs && step.kind == Step::Kind::kCompute) step.rank = computing_steps_++;
    }
  }
  used_.Add(kExecPair);
  used_.ForEach([&](int cell) {
    indices_[static_cast<size_t>(cell)] = static_cast<uint16_t>(cells_.size());
    cells_.push_back(cell);
  });
}

void LaneSlice::KeepEveryRegister() {
  cells_ = {kNull};
  for (int cell = 0; cell < kRegisterSlots; ++cell) {
    indices_[static_cast<size_t>(cell)] = static_cast<uint16_t>(cells_.size());
    cells_.push_back(cell);
  }
}

Step LaneSlice::WholeStep(uint32_t at) const {
  Step step = Prepare(0, at, {});
  const Operation& op = program_.op(at);
  if (step.kind == Step::Kind::kCall && program_.instructions[at].target != kNowhere) step.kind = Step::Kind::kUnknown;
  step.number = at;
  step.watch = Watch::kTiming;
  step.is_divergent = step.runs = true;
  for (size_t index = 0; index < op.operands.size(); ++index)
    step.results |= op.operands[index].written ? 1U << index : 0;
  return step;
}

Step LaneSlice::Prepare(uint32_t first, uint32_t at, RegisterRange slots) const {
  const Operation& op = program_.op(at);
  Step step = {.at = at, .slots = slots};
  if (!step.slots.empty()) {
    step.kind = op.Has(Trait::kStore) || op.Is(Special::kWriteLane) ? Step::Kind::kPark : Step::Kind::kFetch;
  } else if (program_.instructions[at].transfer == Transfer::kCall) {
    step.kind = Step::Kind::kCall;
  } else if (op.Is(Special::kSetVskip)) {
    step.kind = Step::Kind::kSetVskip;
  } else if (IsComputed(op)) {
    step.kind = Step::Kind::kCompute;
  } else if (op.IsMemory() && IsPlainLoad(op) && (follows_loads_ || MayShareAddress(program_, first, at))) {
    step.kind = Step::Kind::kLoad;
  }
  return step;
}

// A block that holds a step makes the branches that it depends on matter, and they bring in more steps.
void LaneSlice::Solve() {
  const std::vector<Block>& blocks = function_.blocks;
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<std::vector<uint32_t>> controllers(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    for (const Edge edge : blocks[index].successors) {
      for (uint32_t block = edge.block; block != kNowhere && block != blocks_[index].join; block = blocks_[block].join)
        controllers[block].push_back(index);
    }
  }
  std::vector<bool> is_stale(blocks.size(), true);
  while (std::ranges::find(is_stale, true) != is_stale.end()) {
    for (auto index = static_cast<uint32_t>(blocks.size()); index-- > 0;) {
      if (!is_stale[index]) continue;
      is_stale[index] = false;
      Live live = LiveAtEnd(index);
      bool matters = blocks_[index].branches;
      std::vector<Step>& steps = blocks_[index].steps;
      for (auto step = steps.rbegin(); step != steps.rend(); ++step) matters = Back(*step, live) || matters;
      if (live_in_[index].Add(live)) {
        for (const uint32_t predecessor : predecessors[index]) is_stale[predecessor] = true;
      }
      if (!matters || is_for_timing_) continue;
      for (const uint32_t controller : std::exchange(controllers[index], {})) {
        if (!std::exchange(blocks_[controller].branches, true)) is_stale[controller] = true;
      }
    }
  }
  for (uint32_t index = 0; index < blocks.size(); ++index) used_.Add(LiveAtEnd(index).any);
}

LaneSlice::Live LaneSlice::LiveAtEnd(uint32_t block) const {
  Live live;
  for (const Edge edge : function_.blocks[block].successors) live.Add(live_in_[edge.block]);
  if (!blocks_[block].branches) return live;
  const RegisterRange tested = TestedBy(program_.op(function_.blocks[block].end - 1), program_.target);
  live.any.Add(tested);
  if (tested.first == kVcc) live.any.Add(kExecPair);
  return live;
}

uint32_t LaneSlice::Addressing(const Live& live, RegisterRange range) const {
  if (live.addressing.HasAny(range)) return UINT32_MAX;
  if (!live.indexing.HasAny(range)) return 0;
  const auto found = index_bits_.find(range.first);
  return found == index_bits_.end() ? UINT32_MAX : found->second;
}

void LaneSlice::Use(RegisterRange range, uint32_t addressing, Live& live) {
  used_.Add(range);
  live.any.Add(range);
  if (addressing == 0 || range.Overlaps(kExecPair)) return;
  const bool indexes = addressing != UINT32_MAX && range.count == 1;
  (indexes ? live.indexing : live.addressing).Add(range);
  if (indexes) index_bits_[range.first] |= addressing;
}

const Callee& LaneSlice::CalleeAt(uint32_t call) {
  const auto [found, is_new] = callees_.try_emplace(program_.instructions[call].target);
  if (is_new) found->second = CalleeOf(program_, call);
  return found->second;
}

bool LaneSlice::Back(Step& step, Live& live) {
  const Operation& op = program_.op(step.at);
  const auto use_facts = [&](bool on_result) {
    for (const Fact& fact : program_.annotation(step.at).facts) {
      if (IsAboutResult(fact, op) == on_result) Use(fact.registers, 0, live);
    }
  };
  if (step.has_facts) use_facts(true);
  step.runs = BackOverResults(step, live) || step.runs;
  if (step.watch == Watch::kNone) return step.runs;
  if (step.has_facts) use_facts(false);
  if (step.watch == Watch::kIssue) return true;
  Use(kExecPair, 0, live);
  if (step.watch == Watch::kTiming) {
    UseForTiming(op, live);
    return true;
  }
  const bool is_direct =
      op.traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds}) || op.events.Has(Event::kAsyncStore);
  for (const Operand& operand : op.operands) {
    // Of a direct load, only the side in LDS.
    const bool is_address = op.Has(Trait::kTensor) || operand.registers.first == kM0 ||
                            (is_direct ? operand.role == Role::kData || operand.bank == Bank::kDestination
                                       : operand.role == Role::kAddress);
    if (!operand.written && (is_address || ((is_direct || operand.role == Role::kData) && step.watch == Watch::kData)))
      Use(operand.registers, is_address ? UINT32_MAX : 0, live);
  }
  return true;
}

void LaneSlice::UseForTiming(const Operation& op, Live& live) {
  Use(TestedBy(op, program_.target), 0, live);
  for (const Operand& operand : op.operands) {
    const bool is_address = operand.role == Role::kAddress || operand.role == Role::kDescriptor ||
                            operand.role == Role::kOffset || operand.registers.first == kM0;
    if (!operand.written && (is_address || !op.IsMemory())) Use(operand.registers, 0, live);
  }
}

bool LaneSlice::BackOverResults(Step& step, Live& live) {
  const Operation& op = program_.op(step.at);
  uint32_t addressing = 0;
  bool is_used = step.kind == Step::Kind::kCall || step.kind == Step::Kind::kSetVskip;
  const auto overwrite = [&](RegisterRange range, bool keeps) {
    if (!live.any.HasAny(range)) return false;
    is_used = true;
    addressing |= Addressing(live, range);
    if (!keeps) {
      live.any.Remove(range);
      live.addressing.Remove(range);
      live.indexing.Remove(range);
    }
    return true;
  };
  if (step.kind == Step::Kind::kCall)
    CalleeAt(step.at).results.ForEach([&](int cell) { overwrite(Registers(cell), true); });
  const bool may_be_skipped = step.modes.skips && IsSkippable(op);
  if (step.kind == Step::Kind::kPark) overwrite(step.slots, may_be_skipped || (step.is_divergent && op.IsVmem()));
  for (size_t index = 0; index < op.operands.size() && step.kind != Step::Kind::kPark; ++index) {
    const Operand& operand = op.operands[index];
    if (operand.written && overwrite(ReachOf(operand), may_be_skipped || KeepsOldValue(step, op, operand)))
      step.results |= 1U << index;
  }
  if (is_used) UseSources(step, step.kind == Step::Kind::kCompute ? SourceBits(op, addressing) : addressing, live);
  return is_used;
}

void LaneSlice::UseSources(const Step& step, uint32_t addressing, Live& live) {
  const Operation& op = program_.op(step.at);
  if (op.recipe->crossing != Crossing::kNone && step.kind == Step::Kind::kCompute) {
    for (const Operand& operand : op.operands)
      Use(operand.registers.IsVector() ? operand.registers : RegisterRange(), addressing, live);
  }
  if (!op.IsSalu() && !op.IsSmem()) Use(kExecPair, 0, live);
  if (step.kind == Step::Kind::kFetch) Use(step.slots, addressing, live);
  if (step.kind == Step::Kind::kUnknown || step.kind == Step::Kind::kCall || step.kind == Step::Kind::kFetch) return;
  if (op.Has(Trait::kDual)) {
    for (const Calculation& half : op.recipe->calculations) {
      if (half.formula == 0 || (step.results >> half.destination & 1) == 0) continue;
      for (const Ingredient& source : half.sources) {
        if (source.kind == Ingredient::Kind::kOperand) Use(op.operands[source.number].registers, addressing, live);
      }
    }
    return;
  }
  for (const Operand& operand : op.operands) {
    const bool is_source = step.kind == Step::Kind::kPark ? operand.role == (op.IsVmem() ? Role::kData : Role::kSource0)
                           : step.kind == Step::Kind::kLoad ? operand.role != Role::kState
                                                            : true;
    // The bits of a load's address do not flow into its result, so they do not count as addressing.
    if (!operand.written && is_source) Use(operand.registers, step.kind == Step::Kind::kLoad ? 0 : addressing, live);
  }
}

const std::vector<LiveCell>& LaneSlice::LiveAt(uint32_t block, size_t step) {
  const auto [found, is_new] = live_at_.try_emplace({block, step});
  std::vector<LiveCell>& cells = found->second;
  if (!is_new) return cells;
  Live live = LiveAtEnd(block);
  for (size_t later = blocks_[block].steps.size(); later-- > step;) Back(blocks_[block].steps[later], live);
  live.any.ForEach(
      [&](int cell) { cells.push_back({indices_[static_cast<size_t>(cell)], Addressing(live, Registers(cell))}); });
  return cells;
}

}  // namespace wavecnt::inline lanes
