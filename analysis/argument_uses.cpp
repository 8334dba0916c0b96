#include "analysis/argument_uses.h"

#include <algorithm>
#include <deque>

#include "analysis/arguments.h"

namespace wavecnt::inline analysis {
namespace {

constexpr size_t kMostOriginWords = 16;
constexpr uint32_t kMostArgumentBytes = 1 << 16;

// Not the logic and the tests for equality, which compilers also use on floats.
constexpr EnumSet<ScalarFunction> kIntegerArithmetic = {
    ScalarFunction::kAdd,  ScalarFunction::kSubtract,  ScalarFunction::kMultiply, ScalarFunction::kShiftLeft,
    ScalarFunction::kLess, ScalarFunction::kLessEqual, ScalarFunction::kGreater,  ScalarFunction::kGreaterEqual};

// What a register was computed from.
struct ArgumentOrigin {
  absl::InlinedVector<uint32_t, 4> words;  // Of the arguments, by byte offset.
  bool is_copy = false;                    // It holds its one word unchanged.
  // If it is the low word of a pointer into the arguments: the offset that it points at.
  std::optional<uint32_t> distance;

  void Join(const ArgumentOrigin& other) {
    for (const uint32_t word : other.words) {
      if (words.size() < kMostOriginWords && std::ranges::count(words, word) == 0) words.push_back(word);
    }
    is_copy = is_copy && other.is_copy && words.size() == 1;
  }
  bool operator==(const ArgumentOrigin&) const = default;
};

// By register; null if nothing is known. Pointers keep it cheap to copy them all at every branch.
using ArgumentOrigins = std::vector<const ArgumentOrigin*>;

bool IsMoveOperation(const Operation& op) {
  return op.action.function == ScalarFunction::kMove || op.Is(Special::kVectorMove) || op.Is(Special::kReadFirstLane);
}

// Whether each word of the source goes to the word of the result in its place, as a pointer's does in a sum.
bool KeepsWordsApart(const Operation& op, const Operand& source, const Operand& result) {
  using enum ScalarFunction;
  if (source.registers.count != result.registers.count) return false;
  if (op.IsValu()) return source.role == Role::kSource2 || op.Find(Role::kSource2).empty();
  return op.action.function != kShiftLeft && op.action.function != kShiftRight && op.action.function != kMultiply;
}

bool IsValueOperand(const Operand& operand) {
  return operand.role != Role::kState && operand.role != Role::kLaneMask && operand.role != Role::kCarryOut &&
         operand.role != Role::kOldValue;
}

class ArgumentFollower {
 public:
  ArgumentFollower(const Target& target, std::map<uint32_t, EnumSet<WordUse>>& uses) : target_(target), uses_(uses) {}

  ArgumentOrigins OnEntry(const Function& kernel) {
    ArgumentOrigins origins(kRegisterSlots);
    if (const std::optional<int> pointer = kernel.descriptor ? kernel.descriptor->kernarg_pointer : 0)
      origins.at(static_cast<size_t>(*pointer)) = Kept({{}, false, 0});
    for (int reg = 0; kernel.descriptor && reg < kSgprCount; ++reg) {
      if (const std::optional<uint32_t> offset = PreloadedArgument(*kernel.descriptor, reg))
        origins[static_cast<size_t>(reg)] = Kept({{*offset}, true, {}});
    }
    return origins;
  }

  void Enter(ArgumentOrigins origins) { origins_ = std::move(origins); }

  void FlowInto(ArgumentOrigins& next) {
    next.resize(origins_.size());
    for (size_t reg = 0; reg < origins_.size(); ++reg) {
      if (next[reg] == nullptr) next[reg] = origins_[reg];
      if (origins_[reg] == nullptr || origins_[reg] == next[reg]) continue;
      ArgumentOrigin both = *next[reg];
      both.Join(*origins_[reg]);
      if (both != *next[reg]) next[reg] = Kept(std::move(both));
    }
  }

  void Step(const Operation& op) {
    if (std::ranges::none_of(op.operands, [&](const Operand& operand) { return HasOrigin(operand.registers); })) return;
    absl::InlinedVector<std::pair<size_t, const ArgumentOrigin*>, 16> results;
    const std::optional<uint32_t> loaded = LoadedArgument(
        target_, op, [&](RegisterRange base) { return Of(base.first).distance; },
        [](RegisterRange /*offset*/) { return std::optional<uint32_t>(); });
    for (const Operand& operand : op.operands) {
      if (!operand.written) NoteUse(op, operand);
      for (uint32_t word = 0; operand.written && word < operand.registers.count; ++word) {
        ArgumentOrigin origin;
        if (loaded && *loaded < kMostArgumentBytes) origin = {{(*loaded & ~3U) + 4 * word}, true, {}};
        if (!op.IsMemory() && !op.IsMatrix() && IsValueOperand(operand)) origin = ResultOf(op, operand, word);
        results.emplace_back(operand.registers.first + word, Kept(std::move(origin)));
      }
    }
    for (const auto& [reg, origin] : results) origins_.at(reg) = origin;
  }

 private:
  const ArgumentOrigin* Kept(ArgumentOrigin origin) {
    if (origin.words.empty() && !origin.distance) return nullptr;
    if (kept_.empty() || kept_.back() != origin) kept_.push_back(std::move(origin));
    return &kept_.back();
  }

  bool HasOrigin(RegisterRange registers) const {
    for (int reg = registers.first; reg < registers.end(); ++reg) {
      if (origins_[static_cast<size_t>(reg)] != nullptr) return true;
    }
    return false;
  }

  const ArgumentOrigin& Of(int reg) const {
    static const ArgumentOrigin kNone;
    const ArgumentOrigin* origin = reg < kRegisterSlots ? origins_[static_cast<size_t>(reg)] : nullptr;
    return origin == nullptr ? kNone : *origin;
  }

  void Mark(int reg, WordUse use) {
    for (const uint32_t word : Of(reg).words) uses_[word].Add(use);
  }

  void NoteUse(const Operation& op, const Operand& source) {
    const RegisterRange registers = source.registers;
    for (int reg = registers.first; reg < registers.end(); ++reg) Mark(reg, WordUse::kRead);
    const bool is_flat_address =
        source.role == Role::kAddress && registers.count == 2 && (op.IsSmem() || op.Has(Trait::kFlatFormat));
    const bool is_resource =
        registers.count >= 4 && (source.role == Role::kDescriptor || (source.role == Role::kAddress && op.IsSmem()));
    if (is_flat_address || is_resource) {
      Mark(registers.first, WordUse::kLowAddress);
      Mark(registers.first + 1, WordUse::kHighAddress);
    }
    const bool is_float = op.flops > 0 || op.Has(Trait::kTranscendental);
    if (is_float && Of(registers.first).is_copy)
      Mark(registers.first, op.Has(Trait::kDouble) ? WordUse::kDouble : WordUse::kFloat);
    if (kIntegerArithmetic.Has(op.action.function) && !op.Has(Trait::kScalarFloat) && Of(registers.first).is_copy)
      Mark(registers.first, WordUse::kInteger);
  }

  ArgumentOrigin ResultOf(const Operation& op, const Operand& result, uint32_t word) const {
    ArgumentOrigin origin;
    for (const Operand& source : op.operands) {
      if (source.written || !IsValueOperand(source)) continue;
      const int own = source.registers.first + static_cast<int>(word);
      if (!KeepsWordsApart(op, source, result)) {
        for (int reg = source.registers.first; reg < source.registers.end(); ++reg) origin.Join(Of(reg));
        continue;
      }
      if (IsMoveOperation(op) && !op.Has(Trait::kDual)) return Of(own);
      origin.Join(Of(own));
      const std::optional<int64_t> addend = op.constants[source.role == Role::kSource0 ? 1 : 0];
      if (op.action.function == ScalarFunction::kAdd && addend && Of(own).distance)
        origin.distance = *Of(own).distance + static_cast<uint32_t>(*addend);
    }
    return origin;
  }

  const Target& target_;
  std::map<uint32_t, EnumSet<WordUse>>& uses_;
  ArgumentOrigins origins_;
  std::deque<ArgumentOrigin> kept_;
};

}  // namespace

// Blocks are in reverse post-order, and one pass sees all that a loop is entered with.
ArgumentUses::ArgumentUses(const Program& program, const Function& kernel) {
  std::vector<ArgumentOrigins> on_entry(kernel.blocks.size());
  ArgumentFollower follower(program.target, words_);
  on_entry.front() = follower.OnEntry(kernel);
  for (size_t index = 0; index < kernel.blocks.size(); ++index) {
    const Block& block = kernel.blocks[index];
    on_entry[index].resize(kRegisterSlots);
    follower.Enter(std::move(on_entry[index]));
    for (uint32_t at = block.begin; at < block.end; ++at) follower.Step(program.op(at));
    for (const Edge edge : block.successors) {
      if (edge.block > index) follower.FlowInto(on_entry[edge.block]);
    }
  }
  // One half of a dual instruction may do float arithmetic while the other moves an integer.
  for (auto& [offset, uses] : words_) {
    if (uses.Has(WordUse::kInteger)) uses = uses - EnumSet<WordUse>{WordUse::kFloat, WordUse::kDouble};
  }
}

bool ArgumentUses::Has(uint32_t offset, WordUse use) const {
  const auto found = words_.find(offset);
  return found != words_.end() && found->second.Has(use);
}

bool ArgumentUses::IsPointer(uint32_t offset) const {
  using enum WordUse;
  return Has(offset, kLowAddress) && !Has(offset, kHighAddress) && Has(offset + 4, kHighAddress) &&
         !Has(offset + 4, kLowAddress);
}

}  // namespace wavecnt::inline analysis
