// Constant propagation in which a value that comes from s_getpc may be any of a few. It finds its graph as it goes.
#include "analysis/jump_targets.h"

#include <algorithm>
#include <bitset>
#include <set>

#include "analysis/scalar_values.h"

namespace wavecnt {
namespace {

constexpr size_t kMostValues = 64;
constexpr size_t kMostStored = 3'000'000;  // Registers, over all blocks.
constexpr size_t kStepsPerInstruction = 200;

struct Values {
  absl::InlinedVector<uint32_t, 2> any;  // In order.
  bool from_pc = false;

  bool operator==(const Values&) const = default;

  // Returns whether they are still few enough to follow.
  bool Add(const Values& other) {
    any.insert(any.end(), other.any.begin(), other.any.end());
    std::ranges::sort(any);
    any.erase(std::ranges::unique(any).begin(), any.end());
    from_pc = from_pc && other.from_pc;
    return any.size() <= (from_pc ? kMostValues : 1);
  }
};

using Known = std::map<int, Values>;  // By register.
using Written = std::bitset<kScalarRegisterCount>;

bool Join(Known& into, const Known& from) {
  bool changed = false;
  for (auto own = into.begin(); own != into.end();) {
    const auto other = from.find(own->first);
    const Values before = own->second;
    const bool is_kept = other != from.end() && own->second.Add(other->second);
    changed = changed || !is_kept || own->second != before;
    own = is_kept ? std::next(own) : into.erase(own);
  }
  return changed;
}

Written WrittenBy(const Operation& op) {
  Written written;
  if (op.unit == Unit::kUnknown) return written.set();
  for (const Operand& operand : op.operands) {
    if (!operand.written || operand.registers.IsVector()) continue;
    for (int reg = operand.registers.first; reg < (operand.indexed ? kSgprCount : operand.registers.end()); ++reg)
      written.set(static_cast<size_t>(reg));
  }
  return written;
}

void Forget(const Written& written, Known& known) {
  if (written.any()) std::erase_if(known, [&](const auto& entry) { return written[static_cast<size_t>(entry.first)]; });
}

// The instruction's inputs, once for each value of the one that has several. Empty if more than one has, since it is
// not known which of their values go together.
std::vector<ScalarValues> Inputs(const Operation& op, const Known& known, bool& from_pc) {
  std::vector<ScalarValues> inputs(1);
  for (const auto& [reg, values] : known) {
    if (!op.Reads(Registers(reg))) continue;
    if (values.any.size() > 1 && inputs.size() > 1) return {};
    from_pc = from_pc || values.from_pc;
    inputs.resize(std::max(inputs.size(), values.any.size()), ScalarValues(inputs.front()));
    for (size_t index = 0; index < inputs.size(); ++index)
      inputs[index].Set(Registers(reg), values.any[index % values.any.size()]);
  }
  return inputs;
}

void Execute(const Instruction& instruction, Known& known) {
  const Operation& op = *instruction.op;
  const Written written = WrittenBy(op);
  bool from_pc = op.action.function == ScalarFunction::kGetPc;
  std::vector<ScalarValues> runs;
  if (op.action.function != ScalarFunction::kUnknown) runs = Inputs(op, known, from_pc);
  Forget(written, known);
  for (ScalarValues& run : runs) run.Execute(op, instruction.NextAddress());
  for (int reg = 0; !runs.empty() && reg < kScalarRegisterCount; ++reg) {
    Values values = {{}, from_pc};
    const auto add = [&](const ScalarValues& run) {
      const ScalarValues::Value value = run.Get(Registers(reg));
      return value && values.Add({{static_cast<uint32_t>(*value)}, from_pc});
    };
    if (written[static_cast<size_t>(reg)] && std::ranges::all_of(runs, add)) known[reg] = values;
  }
}

class Propagation {
 public:
  explicit Propagation(const Program& program) : program_(program) {}

  std::map<uint32_t, std::vector<uint64_t>> Run() {
    Reach(0, {});
    for (const Label& label : program_.labels) {
      if (label.is_function) Reach(label.instruction, {});
    }
    while (!work_.empty()) {
      if (steps_ > kStepsPerInstruction * program_.instructions.size() || stored_ > kMostStored) return {};
      Walk(work_.extract(work_.begin()).value());
    }
    std::map<uint32_t, std::vector<uint64_t>> found;
    for (const auto& [jump, addresses] : addresses_) {
      if (!open_.contains(jump)) found[jump].assign(addresses.begin(), addresses.end());
    }
    return found;
  }

 private:
  void Reach(uint32_t at, const Known& known) {
    if (at == kNowhere) return;
    const auto [entry, is_new] = states_.try_emplace(at, known);
    stored_ += is_new ? known.size() : 0;
    if (is_new || Join(entry->second, known)) work_.insert(at);
  }

  void Walk(uint32_t at) {
    Known known = states_.at(at);
    for (; program_.instructions[at].transfer == Transfer::kNext; ++at, ++steps_) {
      Execute(program_.instructions[at], known);
      const uint32_t next = program_.Following(at);
      if (next == kNowhere || program_.instructions[next].is_target) return Reach(next, known);
    }
    ++steps_;
    const Instruction& last = program_.instructions[at];
    const std::vector<uint32_t> targets = TargetsOf(at, known);
    const std::optional<bool> taken = last.transfer == Transfer::kConditional ? Decide(*last.op, known) : std::nullopt;
    Forget(WrittenBy(*last.op), known);
    const bool leaves = last.transfer == Transfer::kCall || last.transfer == Transfer::kTailCall;
    for (const uint32_t target : targets) {
      if (taken != false) Reach(target, leaves ? Known() : known);
    }
    if (last.op->IsCall()) {
      if (leaves || targets.empty()) known.clear();
      for (const uint32_t target : targets) Forget(WrittenByRoutine(target, last.op->Find(Role::kDestination)), known);
    }
    if (last.op->IsCall() || (last.op->flow == Flow::kConditionalBranch && taken != true))
      Reach(program_.Following(at), known);
  }

  static std::optional<bool> Decide(const Operation& branch, const Known& known) {
    bool from_pc = false;
    const std::vector<ScalarValues> inputs = Inputs(branch, known, from_pc);
    return inputs.size() == 1 ? inputs.front().Decide(branch) : std::nullopt;
  }

  std::vector<uint32_t> TargetsOf(uint32_t at, const Known& known) {
    const Instruction& jump = program_.instructions[at];
    if (jump.target != kNowhere) return {jump.target};
    if (!jump.HasOpenTarget()) return {};
    bool from_pc = false;
    std::vector<uint32_t> targets;
    for (const ScalarValues& input : Inputs(*jump.op, known, from_pc)) {
      const ScalarValues::Value address = input.Source(*jump.op, 0);
      targets.push_back(address ? program_.InstructionAt(*address, at) : kNowhere);
      if (address) addresses_[at].insert(*address);
    }
    if (!targets.empty() && std::ranges::count(targets, kNowhere) == 0) return targets;
    open_.insert(at);
    return {};
  }

  // What may change before the routine returns through `link`.
  const Written& WrittenByRoutine(uint32_t entry, RegisterRange link) {
    const auto [found, is_new] = routines_.try_emplace({entry, link.first});
    Written& written = found->second;
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> work(is_new ? 1 : 0, entry); !work.empty() && !written.all(); ++steps_) {
      const uint32_t at = work.back();
      work.pop_back();
      if (at == kNowhere || !seen.insert(at).second) continue;
      const Instruction& instruction = program_.instructions[at];
      const Operation& op = *instruction.op;
      written |= WrittenBy(op);
      const bool returns =
          op.flow == Flow::kIndirectJump && instruction.target == kNowhere && op.Find(Role::kSource0) == link;
      if (op.IsCall() || (instruction.transfer == Transfer::kUnknown && !returns)) written.set();
      work.push_back(instruction.target);
      if (op.flow == Flow::kNext || op.flow == Flow::kConditionalBranch) work.push_back(program_.Following(at));
    }
    return written;
  }

  const Program& program_;
  std::map<uint32_t, Known> states_;
  std::set<uint32_t> work_;
  std::map<uint32_t, std::set<uint64_t>> addresses_;
  std::set<uint32_t> open_;  // Jumps that some path reaches with an address that is not known.
  std::map<std::pair<uint32_t, int>, Written> routines_;
  size_t steps_ = 0;
  size_t stored_ = 0;
};

}  // namespace

std::map<uint32_t, std::vector<uint64_t>> FindJumpAddresses(const Program& program) {
  return Propagation(program).Run();
}

}  // namespace wavecnt
