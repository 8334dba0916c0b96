#include "analysis/first_lane.h"

#include <absl/container/inlined_vector.h>

#include <utility>

#include "analysis/dataflow.h"
#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

// The key of a scalar register's lowest bit, which may be known where the rest of a mask is not.
constexpr int LowestBitOf(int reg) { return -1 - reg; }

// The values within a block, laid out by key. Most instructions only find that they know nothing, which must be quick.
class FirstLaneFile {
 public:
  std::optional<Word> Find(int key) const { return words_[SlotOf(key)]; }
  void Forget(int key) { words_[SlotOf(key)].reset(); }

  void Set(int key, Word word) {
    if (!std::exchange(words_[SlotOf(key)], word)) keys_.push_back(key);
  }

  void Clear() {
    for (const int key : keys_) Forget(key);
    keys_.clear();
  }

  void MoveTo(FirstLaneValues& values) {
    values.clear();
    for (const int key : keys_) {
      if (const std::optional<Word> word = Find(key)) values[key] = *word;
    }
    Clear();
  }

 private:
  static size_t SlotOf(int key) { return static_cast<size_t>(key - LowestBitOf(kRegisterSlots)); }

  std::vector<std::optional<Word>> words_ = std::vector<std::optional<Word>>(SlotOf(kRegisterSlots) + 1);
  std::vector<int> keys_;  // Of all that have a value, and of some that have lost it.
};

// A problem for Solve. A join keeps the values on which the ways agree.
class FirstLane {
 public:
  using State = FirstLaneValues;

  FirstLane(const Program& program, const Function& function, State on_entry)
      : program_(program), function_(function), on_entry_(std::move(on_entry)), tests_(function.blocks.size()) {
    on_entry_[LowestBitOf(kExec)] = 1;
  }

  State Entry() const { return on_entry_; }

  static bool Join(State& into, const State& from) {
    const auto differs = [&](const auto& entry) {
      const auto other = from.find(entry.first);
      return other == from.end() || other->second != entry.second;
    };
    return absl::erase_if(into, differs) > 0;
  }

  // A block's last visit is the one with its final state.
  void Transfer(const Block& block, State& state) {
    for (const auto& [key, word] : state) file_.Set(key, word);
    for (uint32_t at = block.begin; at < block.end; ++at) Step(program_.instructions[at], file_);
    const Instruction& last = program_.instructions[block.end - 1];
    if (last.transfer == Transfer::kConditional)
      tests_[static_cast<size_t>(&block - function_.blocks.data())] = TestOf(last.op->condition, file_);
    file_.MoveTo(state);
  }

  std::vector<std::optional<FirstLaneTest>> TakeTests() && { return std::move(tests_); }

 private:
  using Results = absl::InlinedVector<std::pair<int, Word>, 4>;

  static std::optional<Word> LowestBit(const FirstLaneFile& file, int reg) {
    const std::optional<Word> whole = file.Find(reg);
    return whole ? *whole & 1 : file.Find(LowestBitOf(reg));
  }

  static std::optional<FirstLaneTest> TestOf(Condition condition, const FirstLaneFile& file) {
    using enum Condition;
    std::optional<Word> word;
    const bool tests_scc = condition == kSccZero || condition == kSccSet;
    if (tests_scc) word = file.Find(kScc);
    if (condition == kVccZero || condition == kVccSet) word = LowestBit(file, kVcc);
    if (condition == kExecZero || condition == kExecSet) word = LowestBit(file, kExec);
    return word ? std::optional(FirstLaneTest{*word, tests_scc}) : std::nullopt;
  }

  static std::optional<Word> Read(const Operation& op, const Ingredient& source, const FirstLaneFile& file) {
    using enum Ingredient::Kind;
    if (source.bits != BitRange() || source.is_absolute || source.is_negated) return std::nullopt;
    if (source.kind == kNumber || source.kind == kUnsigned || source.kind == kLowWord) return source.number;
    if (source.kind != kOperand || op.operands[source.number].registers.count != 1) return std::nullopt;
    return file.Find(op.operands[source.number].registers.first);
  }

  static std::optional<Outcome> Calculate(const Operation& op, const Calculation& how, const FirstLaneFile& file) {
    if (how.formula == 0 || how.width != 32 || how.result != BitRange()) return std::nullopt;
    const Formula& formula = FormulaOf(how);
    if (formula.compute == nullptr || formula.flag == FlagUse::kReadsMask) return std::nullopt;
    std::array<Wide, 3> sources = {};
    for (size_t index = 0; std::cmp_less(index, formula.sources); ++index) {
      const std::optional<Word> source = Read(op, how.sources[index], file);
      if (!source) return std::nullopt;
      sources[index].low = *source;
    }
    const std::optional<Word> scc = formula.flag == FlagUse::kReadsScc ? file.Find(kScc) : Word();
    if (!scc) return std::nullopt;
    const Outcome outcome = formula.compute({how, sources[0], sources[1], sources[2], *scc});
    const bool is_sure = !outcome.is_float && outcome.value_doubt == 0 && outcome.flag_doubt == 0;
    return is_sure ? std::optional(outcome) : std::nullopt;
  }

  static void AddArithmetic(const Operation& op, const Calculation& how, const FirstLaneFile& file, Results& results) {
    const std::optional<Outcome> outcome = Calculate(op, how, file);
    for (size_t index = 0; outcome && index < op.operands.size(); ++index) {
      const RegisterRange registers = op.operands[index].registers;
      if (!op.operands[index].written) continue;
      if (op.IsValu() && !registers.IsVector()) {
        if (op.Has(Trait::kCompare)) results.emplace_back(LowestBitOf(registers.first), outcome->flag);
      } else if (index == how.destination && registers.count == 1) {
        // Kernels clear hundreds of accumulators, and no branch tests those.
        if (op.IsSalu() || !outcome->value.low.is_number()) results.emplace_back(registers.first, outcome->value.low);
      } else if (registers.first == kScc) {
        results.emplace_back(kScc, outcome->flag);
      }
    }
  }

  // One source may decide the result, as a saved EXEC does when it is or-ed back in.
  static std::optional<Word> Combine(uint8_t truth, std::optional<Word> a, std::optional<Word> b) {
    const auto row = [&](uint32_t index) { return Word((uint32_t{truth} >> index) & 1); };
    const auto choose = [](std::optional<Word> test, Word set, Word clear) -> std::optional<Word> {
      if (test) return Select(*test, set, clear);
      return set == clear ? std::optional(set) : std::nullopt;
    };
    if (a) return choose(b, Select(*a, row(3), row(1)), Select(*a, row(2), row(0)));
    return b ? choose(a, Select(*b, row(3), row(2)), Select(*b, row(1), row(0))) : std::nullopt;
  }

  static void AddMaskBits(const Operation& op, const FirstLaneFile& file, Results& results) {
    using enum MaskAction::Form;
    const auto source = [&](size_t index, Role role) -> std::optional<Word> {
      if (const std::optional<int64_t> constant = op.constants[index]) return static_cast<uint32_t>(*constant & 1);
      return op.Find(role).empty() ? std::nullopt : LowestBit(file, op.Find(role).first);
    };
    const MaskAction::Form form = op.mask_action.form;
    const std::optional<Word> exec = LowestBit(file, kExec);
    const std::optional<Word> result =
        Combine(op.mask_action.truth, source(0, Role::kSource0), form == kPlain ? source(1, Role::kSource1) : exec);
    const std::optional<Word> kept = form == kSavesExec ? exec : result;
    const RegisterRange destination = op.Find(Role::kDestination);
    if (form != kPlain && destination.Overlaps(kExecPair)) return;
    if (kept && !destination.empty()) results.emplace_back(LowestBitOf(destination.first), *kept);
    if (result && form != kPlain) results.emplace_back(LowestBitOf(kExec), *result);
  }

  static Results ResultsOf(const Operation& op, const FirstLaneFile& file) {
    Results results;
    if (op.IsSalu()) {
      if (op.mask_action.form != MaskAction::Form::kNone) AddMaskBits(op, file, results);
      if (op.mask_action.form <= MaskAction::Form::kPlain) AddArithmetic(op, op.recipe->calculations[0], file, results);
    }
    if (!op.IsValu() || op.IsMatrix() || LowestBit(file, kExec) != Word(1)) return results;
    const Recipe& recipe = *op.recipe;
    if (recipe.crossing == Crossing::kReadFirstLane) {
      const RegisterRange destination = op.Find(Role::kDestination);
      const std::optional<Word> value = Read(op, recipe.calculations[0].sources[0], file);
      if (value && !destination.empty()) results.emplace_back(destination.first, *value);
    } else if (recipe.crossing == Crossing::kNone) {
      AddArithmetic(op, recipe.calculations[0], file, results);
      if (op.Has(Trait::kDual)) AddArithmetic(op, recipe.calculations[1], file, results);
    }
    return results;
  }

  static void Step(const Instruction& instruction, FirstLaneFile& file) {
    const Operation& op = *instruction.op;
    const bool is_opaque = op.unit == Unit::kUnknown || instruction.transfer == Transfer::kCall ||
                           instruction.transfer == Transfer::kUnknown || op.Has(Trait::kRelative) ||
                           (op.flow == Flow::kConditionalBranch && op.condition == Condition::kNone) ||
                           std::ranges::any_of(op.operands, &Operand::indexed);
    if (is_opaque) return file.Clear();
    const bool is_plain = !instruction.has_symbol && !op.Has(Trait::kReadsZeroFlag);
    const Results results = is_plain ? ResultsOf(op, file) : Results();
    for (const Operand& operand : op.operands) {
      const RegisterRange registers = operand.registers;
      for (int reg = registers.first; operand.written && reg < std::min(registers.end(), kAgpr0); ++reg) {
        file.Forget(reg);
        if (!registers.IsVector()) file.Forget(LowestBitOf(reg));
      }
    }
    for (const auto& [key, word] : results) {
      if (key < kAgpr0) file.Set(key, word);
    }
  }

  const Program& program_;
  const Function& function_;
  State on_entry_;
  FirstLaneFile file_;
  std::vector<std::optional<FirstLaneTest>> tests_;
};

}  // namespace

std::vector<std::optional<FirstLaneTest>> FindFirstLaneTests(const Program& program, const Function& function,
                                                             FirstLaneValues on_entry) {
  FirstLane problem(program, function, std::move(on_entry));
  Solve(function.blocks, problem);
  return std::move(problem).TakeTests();
}

}  // namespace wavecnt::inline analysis
