#include "verifier/validity/taint.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/dataflow.h"
#include "verifier/validity/taint_results.h"

namespace wavecnt::inline verifier {
namespace {

constexpr EnumSet<Transfer> kBetweenFunctions = {Transfer::kCall, Transfer::kTailCall, Transfer::kReturn};

bool AccessesMemory(const Operation& op) { return op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic}); }

bool TakesAddressFromM0(const Operation& op) {
  return op.IsLds() ? op.Has(Trait::kTouchesLds)
                    : op.traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds, Trait::kRelative});
}

// LDS, scratch and a buffer resource check their ranges, so a load from a bad place only gives a bad value.
bool CannotFault(const Operation& op, const Operand& part) {
  if (op.IsLds() && !op.Has(Trait::kTouchesLds)) return true;
  const bool is_checked = op.IsLds() || op.Has(Trait::kScratch) || op.Has(Trait::kBuffer);
  return op.Has(Trait::kLoad) && is_checked && part.role != Role::kDescriptor;
}

// An image's coordinates are padded to a whole tuple, and a tensor's later groups are read only for more dimensions.
bool MayBePadding(const Operation& op, const Operand& part) {
  if (op.Has(Trait::kTensor)) return part.registers != op.Find(Role::kAddress);
  return op.Has(Trait::kImage) && part.role == Role::kAddress;
}

uint32_t StoredBits(const Operation& op, const Operand& data) {
  if (op.access_bytes == 0 || op.access_bytes >= 4) return UINT32_MAX;
  const bool is_upper = op.Has(Trait::kStoresUpperHalf) || data.half == Half::kHigh;
  return ((1U << 8 * op.access_bytes) - 1) << (is_upper ? 16 : 0);
}

bool OnlyDropsLanes(const Operation& op) {
  constexpr uint8_t kAnd = 0b1000;
  return op.IsValu() || (op.mask_action.truth == kAnd && op.Reads(kExecPair));
}

class TaintProblem {
 public:
  using State = TaintState;

  TaintProblem(const Program& program, const Function& function, TaintQuery query)
      : program_(program), function_(function), query_(std::move(query)), uses_(function.blocks.size()) {
    std::ranges::sort(query_.sources, {}, &TaintSource::at);
  }

  State Entry() const { return State(query_.unset); }

  bool Join(State& into, const State& from) const { return is_certain() ? into.Intersect(from) : into.Unite(from); }

  // The solver's last visit to a block has its final state, so the uses of that visit are the ones to keep.
  void Transfer(const Block& block, State& state) {
    block_uses_ = &uses_[static_cast<size_t>(&block - function_.blocks.data())];
    block_uses_->clear();
    auto source = std::ranges::lower_bound(query_.sources, block.begin, {}, &TaintSource::at);
    const auto end = query_.sources.end();
    if (state.empty() && (source == end || source->at >= block.end)) return;
    for (uint32_t at = block.begin; at < block.end; ++at) {
      Step(at, state);
      for (; source != end && source->at == at; ++source) {
        Taints made;
        SpreadTaint({.origin = at, .origin_registers = source->registers}, source->registers, made);
        for (const Taint& taint : made) state.Set(taint);
      }
    }
    Leave(block.end - 1, state);
  }

  std::vector<TaintUse> Uses() const {
    std::vector<TaintUse> all;
    for (const std::vector<TaintUse>& some : uses_) all.insert(all.end(), some.begin(), some.end());
    if (is_certain()) DropThoseOfSomeCopies(all);
    const auto origin_of = [](const TaintUse& use) { return std::pair(use.origin, use.registers.first); };
    std::ranges::stable_sort(all, {}, origin_of);
    all.erase(std::ranges::unique(all, {}, origin_of).begin(), all.end());
    return all;
  }

 private:
  bool is_certain() const { return query_.certainty == TaintCertainty::kEveryPath; }

  // A subroutine has a block for each call, and a path through any of them gets to the use.
  void DropThoseOfSomeCopies(std::vector<TaintUse>& uses) const {
    std::erase_if(uses, [&](const TaintUse& use) {
      for (size_t index = 0; index < uses_.size(); ++index) {
        if (function_.blocks[index].Contains(use.at) && std::ranges::count(uses_[index], use.at, &TaintUse::at) == 0)
          return true;
      }
      return false;
    });
  }

  void Use(const Taint& taint, uint32_t at, TaintSink sink) {
    if (taint.bits != 0) block_uses_->push_back({taint.origin, taint.origin_registers, at, sink});
  }

  void Step(uint32_t at, State& state) {
    const Operation& op = program_.op(at);
    bool reads_taint = false;
    bool writes_exec = false;
    for (const Operand& operand : op.operands) {
      reads_taint |= !operand.written && state.HasAny(operand.registers);
      writes_exec |= operand.written && operand.registers.Overlaps(kExecPair);
    }
    Taints results = reads_taint ? Follow(at, state) : Taints();
    for (Taint& taint : results) {
      const Taint old = state.Read(taint.reg, {}, at);
      taint.is_in_some_lanes =
          is_certain() && state.has_changed_exec && taint.reg >= kVgpr0 && (old.bits == 0 || old.is_in_some_lanes);
    }
    for (const Operand& operand : op.operands) {
      if (operand.written) state.Clear(operand);
    }
    for (const Taint& taint : results)
      kExecPair.Contains(taint.reg) ? Use(taint, at, TaintSink::kBranch) : state.Set(taint);
    if (!writes_exec || !is_certain()) return;
    state.has_changed_exec = true;
    if (!OnlyDropsLanes(op)) state.ClearThoseInSomeLanes();
  }

  // Notes the uses of an instruction that reads something bad, and gives its bad results.
  Taints Follow(uint32_t at, const State& state) {
    const Operation& op = program_.op(at);
    if (TakesAddressFromM0(op) && op.Reads(Registers(kM0))) Use(state.Read(kM0, {}, at), at, TaintSink::kAddress);
    if (op.IsMemory()) return FollowAccess(at, state);
    if (op.flow == Flow::kNext) return TaintedResults(program_, at, state, query_.certainty);
    for (const Operand& operand : op.operands) {
      if (!operand.written) Use(AnyTaintOf(operand.registers, at, state), at, TaintSink::kBranch);
    }
    return {};
  }

  Taints FollowAccess(uint32_t at, const State& state) {
    const Operation& op = program_.op(at);
    Taint cause;
    for (const Operand& operand : op.operands) {
      if (operand.written || operand.role < Role::kAddress || operand.role > Role::kOffset) continue;
      const Taint taint = AnyTaintOf(operand.registers, at, state);
      if (taint.bits == 0 || MayBePadding(op, operand)) continue;
      if (operand.role == Role::kData && AccessesMemory(op)) {
        if (!op.Has(Trait::kLoad) && CountsStore(op)) Use(StoredTaint(at, operand, state), at, TaintSink::kStore);
      } else if (!CannotFault(op, operand)) {
        if (AccessesMemory(op)) Use(taint, at, TaintSink::kAddress);
      } else if (operand.role != Role::kData || taint.bits == UINT32_MAX) {
        cause = taint;
      }
    }
    Taints results;
    const bool fills_registers =
        std::ranges::all_of(op.operands, [](const Operand& o) { return o.half == Half::kBoth; });
    if (cause.bits != 0 && fills_registers) SpreadTaint(cause, op.Find(Role::kDestination), results);
    return results;
  }

  // Compilers spill registers that hold nothing, and what goes to LDS may never be read.
  bool CountsStore(const Operation& op) const {
    const std::optional<Descriptor>& descriptor = function_.descriptor;
    const bool has_scratch = !descriptor || descriptor->scratch_bytes > 0 || descriptor->has_dynamic_stack;
    const bool spills_by_buffer = has_scratch && !program_.target.Has(Capability::kOwnScratch);
    const bool may_be_private = op.Has(Trait::kScratch) || (has_scratch && op.Has(Trait::kGenericFlat)) ||
                                (spills_by_buffer && op.Has(Trait::kBuffer));
    if (may_be_private) return query_.certainty == TaintCertainty::kPossible;
    return !op.IsLds() || !is_certain();
  }

  // A word that was never set, among good ones, is the padding of a struct or of a vector of three.
  Taint StoredTaint(uint32_t at, const Operand& data, const State& state) const {
    const uint32_t stored = StoredBits(program_.op(at), data);
    bool are_all_bad = true;
    for (int reg = data.registers.first; reg < data.registers.end(); ++reg) {
      const Taint taint = state.Read(reg, data.registers, at);
      const bool is_bad = is_certain() ? (taint.bits & stored) == stored : (taint.bits & stored) != 0;
      if (is_bad && taint.is_computed) return taint;
      are_all_bad = are_all_bad && is_bad;
    }
    return are_all_bad ? AnyTaintOf(data.registers, at, state) : Taint();
  }

  // Another function may set any register. The first argument, and the result, are in v0.
  void Leave(uint32_t last, State& state) {
    if (!kBetweenFunctions.Has(program_.instructions[last].transfer)) return;
    if (!is_certain()) Use(state.Read(kVgpr0, {}, last), last, TaintSink::kOtherFunction);
    state = {};
  }

  const Program& program_;
  const Function& function_;
  TaintQuery query_;
  std::vector<std::vector<TaintUse>> uses_;  // By block.
  std::vector<TaintUse>* block_uses_ = nullptr;
};

}  // namespace

std::vector<TaintUse> FindTaintUses(const Program& program, const Function& function, TaintQuery query) {
  TaintProblem problem(program, function, std::move(query));
  Solve(function.blocks, problem);
  return problem.Uses();
}

Finding TaintFinding(Rule rule, const TaintUse& use, std::string message, const std::string& advice) {
  constexpr std::array kSinks = {"an address", "a branch", "a store", "another function"};
  const std::string reach = std::string("the value reaches ") + kSinks[Index(use.sink)] + " here";
  Finding finding = {
      .rule = rule, .instruction = use.origin, .registers = use.registers, .message = std::move(message)};
  if (use.at == use.origin) {
    finding.message += ", and " + reach;
  } else {
    finding.producer = use.at;
    finding.producer_note = reach;
  }
  if (!advice.empty()) finding.message += "; " + advice;
  return finding;
}

}  // namespace wavecnt::inline verifier
