// out-of-bounds, for scalar loads of the arguments. AMD's runtime allocates the bytes that the metadata states, and
// copies no more, so what lies past them is left over from another launch. Compilers widen loads past the end, so only
// a word that is used counts.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/arguments.h"
#include "analysis/dataflow.h"
#include "kernel/metadata.h"
#include "verifier/validity/taint.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline verifier {
namespace {

// Finds the loads that have one offset into the arguments on every path. Only a pointer's low word is followed.
class ArgumentLoadFinder {
 public:
  struct Pointer {
    int reg;
    uint32_t offset;

    bool operator==(const Pointer&) const = default;
  };
  using State = absl::InlinedVector<Pointer, 2>;

  ArgumentLoadFinder(const Program& program, int pointer) : program_(program), pointer_(pointer) {}

  State Entry() const { return {{pointer_, 0}}; }

  static bool Join(State& into, const State& from) {
    return Drop(into, [&](Pointer pointer) { return std::ranges::count(from, pointer) == 0; });
  }

  void Transfer(const Block& block, State& state) const { Walk(block, state, nullptr); }

  // By instruction.
  std::map<uint32_t, uint32_t> OffsetsIn(const Function& kernel) {
    std::vector<State> states = Solve(kernel.blocks, *this);
    std::map<uint32_t, uint32_t> offsets;
    for (size_t index = 0; index < states.size(); ++index) Walk(kernel.blocks[index], states[index], &offsets);
    return offsets;
  }

 private:
  template <typename Test>
  static bool Drop(State& state, const Test& test) {
    const size_t before = state.size();
    state.erase(std::remove_if(state.begin(), state.end(), test), state.end());
    return state.size() != before;
  }

  static std::optional<uint32_t> OffsetOf(const State& state, RegisterRange registers) {
    const auto* found = std::ranges::find(state, int{registers.first}, &Pointer::reg);
    return registers.empty() || found == state.end() ? std::nullopt : std::optional(found->offset);
  }

  // That of the pointer which the instruction makes.
  static std::optional<uint32_t> MovedOffset(const Operation& op, const State& state) {
    const ScalarFunction function = op.action.function;
    const std::optional<uint32_t> first = OffsetOf(state, op.Find(Role::kSource0));
    const std::optional<uint32_t> second = OffsetOf(state, op.Find(Role::kSource1));
    const auto& [first_number, second_number] = op.constants;
    if (function == ScalarFunction::kMove) return first;
    if (function == ScalarFunction::kAdd && second && first_number)
      return *second + static_cast<uint32_t>(*first_number);
    if (!first || !second_number) return std::nullopt;
    if (function == ScalarFunction::kAdd) return *first + static_cast<uint32_t>(*second_number);
    if (function == ScalarFunction::kSubtract) return *first - static_cast<uint32_t>(*second_number);
    return std::nullopt;
  }

  // If the block has moved a constant into it.
  std::optional<uint32_t> NumberIn(RegisterRange reg, const Block& block, uint32_t at) const {
    while (at-- > block.begin) {
      const Operation& op = program_.op(at);
      if (!op.Writes(reg)) continue;
      const bool is_set = op.action.function == ScalarFunction::kMove && op.Find(Role::kDestination) == reg;
      return is_set && op.constants[0] ? std::optional(static_cast<uint32_t>(*op.constants[0])) : std::nullopt;
    }
    return std::nullopt;
  }

  void Walk(const Block& block, State& state, std::map<uint32_t, uint32_t>* offsets) const {
    for (uint32_t at = block.begin; at < block.end && !state.empty(); ++at) {
      const Instruction& instruction = program_.instructions[at];
      const Operation& op = *instruction.op;
      if (op.IsVmem() || op.IsLds() || op.IsMatrix()) continue;
      if (offsets != nullptr && op.IsSmem() && !op.Has(Trait::kScalesOffset)) {
        const std::optional<uint32_t> offset = LoadedArgument(
            program_.target, op, [&](RegisterRange base) { return OffsetOf(state, base); },
            [&](RegisterRange reg) { return NumberIn(reg, block, at); });
        if (offset && *offset <= INT32_MAX) (*offsets)[at] = *offset;
      }
      const std::optional<uint32_t> moved =
          op.IsSalu() && !instruction.has_symbol ? MovedOffset(op, state) : std::nullopt;
      if (instruction.transfer == kernel::Transfer::kCall || op.unit == Unit::kUnknown || op.Has(Trait::kRelative))
        state.clear();
      Drop(state, [&](Pointer pointer) { return op.Writes(Registers(pointer.reg)); });
      if (moved && !op.Find(Role::kDestination).empty()) state.push_back({op.Find(Role::kDestination).first, *moved});
    }
  }

  const Program& program_;
  int pointer_;
};

}  // namespace

void CheckArgumentBounds(const Check& check, const Inventory& inventory, Findings& findings) {
  const Program& program = check.program;
  const Descriptor& descriptor = *check.function.descriptor;
  if (!descriptor.kernarg_pointer || inventory.scalar_load_reach == 0) return;
  const KernelMetadata* metadata = MetadataOf(program, check.function);
  const bool is_in_metadata = metadata != nullptr && metadata->argument_bytes.value_or(0) > 0;
  const int64_t by_descriptor = descriptor.argument_bytes.value_or(0);
  const int64_t size = is_in_metadata ? *metadata->argument_bytes : by_descriptor;
  if (size == 0 || (inventory.scalar_load_reach <= size && !inventory.moves_argument_pointer)) return;

  const std::map<uint32_t, uint32_t> offsets =
      ArgumentLoadFinder(program, *descriptor.kernarg_pointer).OffsetsIn(check.function);
  TaintQuery query = {TaintCertainty::kSomePath};
  for (const auto& [at, offset] : offsets) {
    const RegisterRange loaded = program.op(at).Find(Role::kDestination);
    for (int word = 0; word < loaded.count && check.Wants(Rule::kOutOfBounds, at); ++word) {
      if (offset + int64_t{4} * word >= size) query.sources.push_back({at, Registers(loaded.first + word)});
    }
  }
  if (query.sources.empty()) return;
  const std::vector<TaintUse> uses = FindTaintUses(program, check.function, std::move(query));
  if (uses.empty()) return;

  // One larger size cures them all, so only the first is reported.
  const auto offset_of = [&](const TaintUse& use) {
    return int64_t{offsets.at(use.origin)} +
           int64_t{4} * (use.registers.first - program.op(use.origin).Find(Role::kDestination).first);
  };
  const int64_t needed = offset_of(std::ranges::max(uses, {}, offset_of)) + 4;
  const TaintUse& use = uses.front();
  Finding finding =
      TaintFinding(Rule::kOutOfBounds, use,
                   fmt::format("{} is loaded from offset {} of the arguments, which have {} bytes",
                               RegisterName(use.registers), offset_of(use), size),
                   fmt::format("mend the offset, or raise {} to at least {}",
                               is_in_metadata ? ".kernarg_segment_size" : ".amdhsa_kernarg_size", needed));
  // A program that writes its own dispatch packets may go by the descriptor, or by neither.
  if (!is_in_metadata || needed <= by_descriptor) finding.evidence = Evidence::kConditional;
  findings.push_back(std::move(finding));
}

}  // namespace wavecnt::inline verifier
