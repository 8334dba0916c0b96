#include "kernel/mc/recipes.h"

#include <algorithm>
#include <array>
#include <string>

#include "kernel/mc/machine.h"
#include "kernel/mc/private_layout.h"
#include "models/semantics.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

using Kind = Ingredient::Kind;

// The bits of a source's modifiers.
constexpr int kNegate = 1;
constexpr int kAbsolute = 2;
constexpr int kSelectHigh = 4;
constexpr int kSecondSelectHigh = 8;  // For the upper half of a packed result. Otherwise, where the result goes.
constexpr int kExtendSign = 16;

constexpr BitRange kLowHalf = {0, 16};
constexpr BitRange kHighHalf = {16, 16};

constexpr auto kCrossings = std::to_array<std::pair<std::string_view, Crossing>>({
    {"V_READLANE_B32", Crossing::kReadLane},
    {"V_READFIRSTLANE_B32", Crossing::kReadFirstLane},
    {"V_WRITELANE_B32", Crossing::kWriteLane},
    {"V_SWAP_B32", Crossing::kSwap},
    {"V_PERMLANE16_SWAP_B32", Crossing::kSwapRows},
    {"V_PERMLANE32_SWAP_B32", Crossing::kSwapHalves},
    {"V_PERMLANE16_B32", Crossing::kPermuteRow},
    {"V_PERMLANEX16_B32", Crossing::kPermuteOtherRow},
    {"V_PERMLANE64_B32", Crossing::kOtherHalf},
    {"DS_SWIZZLE_B32", Crossing::kSwizzle},
    {"DS_BPERMUTE_B32", Crossing::kGather},
});

// By SDWA's numbers.
BitRange Selected(int selector) {
  if (selector < 4) return {static_cast<uint8_t>(8 * selector), 8};
  return selector == 4 ? kLowHalf : selector == 5 ? kHighHalf : BitRange();
}

class RecipeReader {
 public:
  RecipeReader(const llvm::MCInst& inst, const OpcodeInfo& facts, const OperandIndices& places, const Target& target,
               const Operation& op)
      : inst_(inst),
        desc_(LlvmTables::Get().instructions->get(inst.getOpcode())),
        facts_(facts),
        places_(places),
        target_(target),
        op_(op),
        recipe_(facts.formulas) {}

  Recipe ForMemory() {
    if (const int index = IndexOfField(inst_.getOpcode(), Field::kSoffset); index >= 0) {
      first().sources[0] = IngredientAt(static_cast<unsigned>(index));
    } else {
      first().sources[0] = {.kind = Kind::kNumber};
    }
    // A format converts the data, and TFE adds a register, so its registers are not just the bytes in memory. Nor are
    // those of s_scratch_* the bytes at the sum of its operands, since it scales its offset.
    if (NameMatches(facts_.name, "*_FORMAT_* *_TFE* S_SCRATCH_*")) recipe_.other_bits = OtherBits::kUnknown;
    const int unit = op_.access_bytes * (NameMatches(facts_.name, "*ST64*") ? 64 : 1);
    recipe_.offsets = {static_cast<uint32_t>(unit * Value(Field::kOffset0)),
                       static_cast<uint32_t>(unit * Value(Field::kOffset1))};
    return recipe_;
  }

  Recipe ForAlu() {
    const bool is_packed = HasFormat(desc_, Format::kVop3p) && facts_.name.starts_with("V_PK_");
    first().destination = PlaceOf([](const Operand& o) { return o.written && !o.implicit; });
    if (op_.Has(Trait::kDual)) recipe_.calculations[1].destination = places_[1];
    if (op_.Has(Trait::kCompare)) first().destination = Calculation::kNoOperand;
    if (!ReadSources() || HasWideHalf()) return {};
    if (recipe_.crossing != Crossing::kNone) {
      recipe_.reads_inactive = (modifiers_[0][0] & kSelectHigh) != 0 || Value(Field::kFetchInactive) != 0;
      recipe_.reads_zero_if_idle = (modifiers_[0][1] & kSelectHigh) != 0;
      return recipe_;
    }
    first().clamps = Value(Field::kClamp) != 0;
    const bool can_clamp = FormulaOf(first()).counts && FormulaOf(first()).sources == 2 && first().width < 64;
    if ((first().clamps && !can_clamp) || Value(Field::kOutputModifier) != 0) return {};
    if (is_packed) return Packed();
    for (size_t half = 0; half < 2; ++half) {
      if (IndexOfField(inst_.getOpcode(), Field::kTruthTable) >= 0)
        recipe_.calculations[half].constant = static_cast<uint8_t>(Value(Field::kTruthTable));
      for (size_t source = 0; source < 3; ++source) Modify(half, source);
    }
    if (!PlaceResult()) return {};
    ReadDpp();
    return recipe_;
  }

 private:
  Calculation& first() { return recipe_.calculations[0]; }
  int Value(Field field) const { return ImmediateField(inst_, field).value_or(0); }

  template <typename Test>
  uint8_t PlaceOf(const Test& test) const {
    const auto* found = std::ranges::find_if(op_.operands, test);
    return found == op_.operands.end() ? Calculation::kNoOperand : static_cast<uint8_t>(found - op_.operands.begin());
  }

  Half HalfOf(uint32_t operand) const {
    return operand == Calculation::kNoOperand ? Half::kBoth : op_.operands[operand].half;
  }

  // Each half of a VOPD is followed as one word.
  bool HasWideHalf() const {
    return op_.Has(Trait::kDual) &&
           std::ranges::any_of(op_.operands, [](const Operand& o) { return o.written && o.registers.count > 1; });
  }

  // How a 32-bit literal with its top bit set is widened depends on the opcode and the generation.
  Ingredient NumberOf(int64_t value) {
    const auto low = static_cast<uint32_t>(value);
    const bool may_be_long = target_.Has(Capability::kLongLiterals) && op_.size == desc_.getSize() + sizeof(uint64_t);
    if (value >= -16 && value <= INT32_MAX) return {low, Kind::kNumber};
    if (value == low) return {low, first().is_signed && !may_be_long ? Kind::kLowWord : Kind::kUnsigned};
    if (value == static_cast<int32_t>(low)) return {low, may_be_long ? Kind::kNumber : Kind::kLowWord};
    if (std::exchange(has_long_number_, true) && recipe_.high_word != value >> 32) return {low, Kind::kLowWord};
    recipe_.high_word = static_cast<uint32_t>(value >> 32);
    return {low, Kind::kLong};
  }

  Ingredient IngredientAt(unsigned index) {
    if (index >= inst_.getNumOperands()) return {};
    if (places_[index] != Calculation::kNoOperand) return {places_[index], Kind::kOperand};
    if (const std::optional<int64_t> number = NumberAt(inst_, index)) return NumberOf(*number);
    const llvm::MCOperand& operand = inst_.getOperand(index);
    if (!operand.isReg()) return {FieldAt(inst_.getOpcode(), index) == Field::kSrc1 ? 1U : 0U, Kind::kLate};
    if (!operand.getReg().isValid()) return {};
    const std::string_view name = LlvmTables::Get().registers->getName(operand.getReg());
    if (name.starts_with("SGPR_NULL")) return {0, Kind::kNumber};
    if (name.starts_with("SRC_SHARED_BASE")) return {0, Kind::kLdsAperture};
    return {0, name.starts_with("SRC_PRIVATE_BASE") ? Kind::kScratchAperture : Kind::kUnknown};
  }

  bool Add(size_t half, Ingredient ingredient, int modifiers = 0) {
    if (counts_[half] == 3) return false;
    modifiers_[half][counts_[half]] = modifiers;
    recipe_.calculations[half].sources[counts_[half]++] = ingredient;
    return true;
  }

  // LLVM lists them in the order of the formula, each after its modifiers.
  bool ReadSources() {
    using enum Field;
    constexpr std::array kModifiers = {kSrc0Modifiers,  kSrc1Modifiers,  kSrc2Modifiers, kSrc0XModifiers,
                                       kSrc1XModifiers, kSrc0YModifiers, kSrc1YModifiers};
    if (op_.traits.HasAny({Trait::kReadsZeroFlag, Trait::kReadsLdsDirect})) return false;
    size_t half = 0;
    for (unsigned index = facts_.relative_destination ? 1 : desc_.getNumDefs(); index < desc_.getNumOperands();
         ++index) {
      const Field field = FieldAt(inst_.getOpcode(), index);
      if (field == kSrc0Y) half = 1;
      // What LLVM has for the old value of a scalar result is no register.
      if (op_.IsSalu() && facts_.reads_destination && counts_[0] == 1) break;
      const bool is_value = desc_.operands()[index].RegClass >= 0 || field == kLiteral || field == kLiteralX;
      const bool is_old_result = field == kOld || field == kVdstIn;
      if (!is_value || is_old_result) continue;
      const Field before = index == 0 ? kUnnamed : FieldAt(inst_.getOpcode(), index - 1);
      const bool is_modified = std::ranges::count(kModifiers, before) > 0;
      if (!Add(half, IngredientAt(index), is_modified ? Value(before) : 0)) return false;
    }
    if (recipe_.crossing != Crossing::kNone) return true;
    AddImplicitSources();
    for (half = 0; half < 2; ++half) {
      Calculation& calculation = recipe_.calculations[half];
      const Formula& formula = FormulaOf(calculation);
      const uint8_t vcc = PlaceOf([](const Operand& o) { return o.implicit && o.role == Role::kLaneMask; });
      if (formula.flag == FlagUse::kReadsMask && counts_[half] == 2 && vcc != Calculation::kNoOperand)
        Add(half, {vcc, Kind::kOperand});
      if (std::cmp_not_equal(counts_[half], formula.sources)) calculation.formula = 0;
    }
    return true;
  }

  void AddImplicitSources() {
    const auto add = [&](uint8_t place) {
      if (place != Calculation::kNoOperand) Add(0, {place, Kind::kOperand});
    };
    if (HasFormat(desc_, Format::kSopk)) {
      const int32_t number = first().is_signed ? static_cast<int16_t>(op_.immediate) : op_.immediate;
      Add(0, {static_cast<uint32_t>(number), Kind::kNumber});
    }
    if (op_.IsSalu() && facts_.reads_destination)
      add(PlaceOf([](const Operand& o) { return o.role == Role::kOldValue; }));
    if (op_.mask_action.form > MaskAction::Form::kPlain)
      add(PlaceOf([](const Operand& o) { return o.implicit && !o.written && o.registers.first == kExec; }));
  }

  void Modify(size_t half, size_t index) {
    Calculation& calculation = recipe_.calculations[half];
    Ingredient& source = calculation.sources[index];
    const int modifiers = modifiers_[half][index];
    if (index == 2 && FormulaOf(calculation).flag == FlagUse::kReadsMask) return;
    source.is_negated = (modifiers & kNegate) != 0;
    source.is_absolute = (modifiers & kAbsolute) != 0;
    const bool is_high =
        (modifiers & kSelectHigh) != 0 || (source.kind == Kind::kOperand && HalfOf(source.number) == Half::kHigh);
    if (is_high || calculation.width == 16) source.bits = is_high ? kHighHalf : kLowHalf;
    source.extends_sign = calculation.is_signed;
    const std::optional<int> selector =
        index == 2 ? std::nullopt : ImmediateField(inst_, index == 0 ? Field::kSrc0Sel : Field::kSrc1Sel);
    if (selector && Selected(*selector).width < calculation.width) {
      source.bits = Selected(*selector);
      source.extends_sign = (modifiers & kExtendSign) != 0;
    } else if (selector && Selected(*selector) == kHighHalf) {
      source.bits = kHighHalf;
    }
    if (!IsFollowed(calculation, index, is_high)) source = {};
  }

  // Whether the manuals agree on what a source's modifiers do, and the formulas do the same.
  bool IsFollowed(const Calculation& calculation, size_t index, bool is_high) const {
    const Ingredient& source = calculation.sources[index];
    const bool is_short = calculation.width == 16;
    if ((source.is_negated || source.is_absolute) && (calculation.width != 32 || source.bits.width != 32)) return false;
    // The formulas need an unsigned short to have no upper bits.
    if (is_short && source.extends_sign && !calculation.is_signed) return false;
    if (source.kind != Kind::kOperand) {
      // Generations differ on what a float constant is as a short, and on what a short constant's upper half is.
      const bool fits =
          static_cast<int32_t>(source.number) >= INT16_MIN && static_cast<int32_t>(source.number) <= UINT16_MAX;
      const bool takes_short = is_short || (index < 2 && NameMatches(facts_.name, "*32_I16 *32_U16"));
      return !is_high && (!takes_short || (fits && source.bits.first < 16));
    }
    const bool has_halves =
        is_short || (index < 2 ? NameMatches(facts_.name, "*32_I16 *32_U16") : facts_.name.starts_with("V_ALIGN"));
    return !is_high || has_halves;
  }

  // Sets which bits of its register the result takes, and what becomes of the rest. Returns whether that is known.
  bool PlaceResult() {
    const bool selects_high = (modifiers_[0][0] & kSecondSelectHigh) != 0;
    if (const std::optional<int> selector = ImmediateField(inst_, Field::kDstSel)) {
      first().result = Selected(*selector);
      recipe_.other_bits = static_cast<OtherBits>(std::min(Value(Field::kDstUnused), 2));
      if (first().width == 16 && first().result.width == 32) {
        // SDWA asks for the whole register to be written, and the opcode for its upper half to be left.
        first().result = kLowHalf;
        recipe_.other_bits = target_.Has(Capability::kKeepsUpperHalf) ? OtherBits::kUnknown : OtherBits::kZero;
      }
      return !first().clamps || first().result.width == first().width;
    }
    if (first().width != 16) return !selects_high;
    const bool can_select = IndexOfField(inst_.getOpcode(), Field::kOpSel) >= 0;
    first().result = selects_high || HalfOf(first().destination) == Half::kHigh ? kHighHalf : kLowHalf;
    if (can_select || target_.Has(Capability::kKeepsUpperHalf)) recipe_.other_bits = OtherBits::kKept;
    return true;
  }

  Recipe Packed() {
    if (first().width != 16) return facts_.name == "V_PK_MOV_B32" ? PackedMove() : Recipe();
    recipe_.calculations[1] = first();
    for (size_t half = 0; half < 2; ++half) {
      Calculation& calculation = recipe_.calculations[half];
      calculation.result = half == 0 ? kLowHalf : kHighHalf;
      for (size_t index = 0; index < 3; ++index) {
        const int modifiers = modifiers_[0][index];
        if ((modifiers & (kNegate | kAbsolute)) != 0) return {};
        const bool is_high = (modifiers & (half == 0 ? kSelectHigh : kSecondSelectHigh)) != 0;
        calculation.sources[index].bits = is_high ? kHighHalf : kLowHalf;
        calculation.sources[index].extends_sign = calculation.is_signed;
      }
    }
    return recipe_;
  }

  // Each word of the result is either word of one source.
  Recipe PackedMove() {
    const Calculation read = first();
    for (uint8_t half = 0; half < 2; ++half) {
      Calculation& move = recipe_.calculations[half];
      move = CalculationOf("V_MOV_B32");
      move.destination = read.destination;
      move.result.first = 32 * half;
      move.sources[0] = read.sources[half];
      const bool is_high = (modifiers_[0][half] & kSelectHigh) != 0;
      if ((modifiers_[0][half] & (kNegate | kAbsolute)) != 0 || (is_high && move.sources[0].kind != Kind::kOperand))
        return {};
      if (is_high) move.sources[0].bits.first = 32;
    }
    return recipe_;
  }

  void ReadDpp() {
    const std::optional<int> control = ImmediateField(inst_, Field::kDppControl);
    const std::optional<int> selectors = ImmediateField(inst_, Field::kDpp8);
    if (!control && !selectors) return;
    recipe_.crossing = control ? Crossing::kDpp : Crossing::kDpp8;
    // The manuals and the measurements differ on which of the two is permuted.
    if (op_.Has(Trait::kReversedDpp)) first().sources[0] = first().sources[1] = {};
    recipe_.control = static_cast<uint32_t>(control ? *control : *selectors);
    recipe_.rows = static_cast<uint8_t>(ImmediateField(inst_, Field::kRowMask).value_or(15));
    recipe_.banks = static_cast<uint8_t>(ImmediateField(inst_, Field::kBankMask).value_or(15));
    recipe_.reads_zero_if_idle = ImmediateField(inst_, Field::kBoundControl) != 0;
    // DPP8 has no bit for fetch-inactive (FI). It is told by the code that stands in place of its first source.
    constexpr int kDpp8FetchInactive = 0xea;
    const int fetches = Value(Field::kFetchInactive);
    recipe_.reads_inactive = fetches == 1 || fetches == kDpp8FetchInactive;
  }

  const llvm::MCInst& inst_;
  const llvm::MCInstrDesc& desc_;
  const OpcodeInfo& facts_;
  const OperandIndices& places_;
  const Target& target_;
  const Operation& op_;
  Recipe recipe_;
  std::array<size_t, 2> counts_ = {};
  std::array<std::array<int, 3>, 2> modifiers_ = {};
  bool has_long_number_ = false;
};

}  // namespace

// A few of LLVM's names are two run together, as V_MAD_U16V_MAD_U16 is.
std::string PlainName(std::string_view name) {
  name = BaseName(name);
  size_t second = name.find("V_", 1);
  while (second != std::string_view::npos && !IsDigit(name[second - 1])) second = name.find("V_", second + 1);
  return std::string(name.substr(0, second));
}

Recipe FormulasOf(std::string_view name) {
  constexpr std::string_view kDual = "V_DUAL_";
  constexpr std::string_view kBetween = "_X_";
  constexpr std::string_view kPacked = "V_PK_";
  Recipe recipe;
  std::string plain = PlainName(name);
  for (const auto& [known, crossing] : kCrossings) {
    if (plain == known) recipe.crossing = crossing;
  }
  if (!plain.starts_with("V_") && !plain.starts_with("S_")) return recipe;
  if (const size_t between = name.find(kBetween); plain.starts_with(kDual) && between != std::string_view::npos) {
    recipe.calculations[1] = CalculationOf("V_" + PlainName(name.substr(between + kBetween.size())));
    plain = "V_" + PlainName(name.substr(kDual.size(), between - kDual.size()));
  }
  if (plain == "V_PK_MOV_B32") plain = "V_OR_B32";  // For its two sources. PackedMove does the rest.
  recipe.calculations[0] = CalculationOf(plain.starts_with(kPacked) ? "V_" + plain.substr(kPacked.size()) : plain);
  return recipe;
}

Recipe RecipeOf(const llvm::MCInst& inst, const OpcodeInfo& facts, const OperandIndices& places, const Target& target,
                const Operation& op) {
  if (op.IsMemory()) return RecipeReader(inst, facts, places, target, op).ForMemory();
  const Recipe& known = facts.formulas;
  const bool is_followed = known.calculations[0].formula != 0 || known.calculations[1].formula != 0 ||
                           known.crossing != Crossing::kNone || op.Is(Special::kSetVskip);
  return is_followed ? RecipeReader(inst, facts, places, target, op).ForAlu() : Recipe();
}

}  // namespace wavecnt::inline kernel
