// Reads a matrix instruction's name and fields. It gives null for any setting that the manuals leave undefined.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "emulator/arithmetic.h"
#include "emulator/matrix/product.h"
#include "emulator/numbers/float_formats.h"

namespace wavecnt::inline emulator {
namespace {

// In LLVM's modifiers of a source.
constexpr int64_t kNegLoBit = 1;
constexpr int64_t kNegHiBit = 2;
constexpr int kOpSelShift = 2;  // op_sel, and then op_sel_hi.

constexpr uint32_t kWordSign = 0x80000000;

// The parts of a name such as V_MFMA_F32_16X16X32_FP8_BF8 or V_MFMA_F32_4X4X4BF16_1K.
struct MatrixName {
  std::string_view sum;
  int m = 0;
  int n = 0;
  int k = 0;
  std::string_view a;
  std::string_view b;
};

std::optional<MatrixName> SplitMatrixName(std::string_view name) {
  const size_t first_x = name.find('X');
  if (first_x == std::string_view::npos) return std::nullopt;
  const size_t sizes = name.rfind('_', first_x);
  const size_t sum = name.rfind('_', sizes - 1) + 1;
  MatrixName parts;
  parts.sum = name.substr(sum, sizes - sum);
  name.remove_prefix(sizes);
  for (int* size : {&parts.m, &parts.n, &parts.k}) {
    name = {std::from_chars(name.begin() + 1, name.end(), *size).ptr, name.end()};
    if (*size == 0 || name.empty()) return std::nullopt;
  }
  if (name.starts_with('_')) name.remove_prefix(1);
  if (name.ends_with("_1K")) name.remove_suffix(3);
  parts.a = name.substr(0, name.find('_'));
  parts.b = parts.a == name ? name : name.substr(parts.a.size() + 1);
  return parts;
}

std::optional<SumType> SumTypeNamed(std::string_view name) {
  using enum SumType;
  constexpr auto kNames = std::to_array<std::pair<std::string_view, SumType>>(
      {{"F64", kF64}, {"F32", kF32}, {"F16", kF16}, {"BF16", kBf16}, {"I32", kI32}});
  const auto* found = std::ranges::find(kNames, name, &std::pair<std::string_view, SumType>::first);
  return found == kNames.end() ? std::nullopt : std::optional(found->second);
}

int RegistersOfSum(const MatrixSum& sum, int items) {
  if (sum.type == SumType::kF64) return 2 * items;
  return sum.type == SumType::kF32 || sum.type == SumType::kI32 || sum.half ? items : items / 2;
}

using ByteValues = std::array<float, 256>;

constexpr ByteValues IntegerValues(int signed_from) {
  ByteValues values = {};
  for (int code = 0; code < 256; ++code) {
    values[static_cast<size_t>(code)] = static_cast<float>(code < signed_from ? code : code - 2 * signed_from);
  }
  return values;
}

constexpr ByteValues kUnsignedValues = IntegerValues(256);
constexpr ByteValues kSignedByteValues = IntegerValues(128);
constexpr ByteValues kSignedNibbleValues = IntegerValues(8);

// A scale without sign or infinity. LLVM 22 does not know it.
std::span<const float> E5m3Values() {
  static const ByteValues values = [] {
    ByteValues made = {};
    for (int code = 0; code < 255; ++code) {
      const auto significand = static_cast<float>(code < 8 ? code : 8 + code % 8);
      made[static_cast<size_t>(code)] = std::ldexp(significand, std::max(code / 8, 1) - 18);
    }
    made.back() = std::numeric_limits<float>::quiet_NaN();
    return made;
  }();
  return values;
}

MatrixFactor FactorOfFormat(FloatFormat format) { return {.bits = WidthOf(format), .values = ValuesOf(format)}; }

// LLVM gives an inline float as a double in gfx11's WMMA, and elsewhere in the type of the operand.
uint64_t ConstantOfSum(int64_t number, SumType type) {
  const auto bits = static_cast<uint64_t>(number);
  if (type == SumType::kF64 || (number >= INT32_MIN && number <= UINT32_MAX)) return bits;
  const auto value = std::bit_cast<double>(bits);
  if (type == SumType::kF16) return Narrow(value, FloatFormat::kF16);
  if (type == SumType::kBf16) return Narrow(value, FloatFormat::kBf16, Rounding::kTowardZero);
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

class MatrixDecoder {
 public:
  MatrixDecoder(const MachineInstruction& instruction, const Target& target, const MatrixName& name)
      : instruction_(instruction), core_(target), name_(name) {
    shape_ = {.layout = core_.layout, .lanes = target.wave_size, .m = name.m, .n = name.n, .k = name.k};
    shape_.is_sparse = instruction.op.Has(Trait::kSparse);
  }

  std::unique_ptr<Arithmetic> Decode() {
    if (!ReadTypes() || !(IsMfma() ? ReadMfmaFields() : ReadWmmaFields())) return nullptr;
    product_.layout = LayOutProduct(shape_);
    if (!ReadRegisters() || (shape_.is_sparse && !ReadIndices()) || !ReadScales()) return nullptr;
    return MakeComputation(std::move(product_));
  }

 private:
  bool IsMfma() const { return core_.layout == MatrixLayout::kMfma; }
  bool HasChosenFormats() const { return name_.a == "F8F6F4"; }
  int FieldValue(Field field) const { return static_cast<int>(instruction_.Number(field)); }

  // Only if the operand is just so many vector registers.
  std::optional<int> VectorsAt(Field field, int count) const {
    const MachineOperand* operand = instruction_.Find(field);
    if (operand == nullptr || operand->kind != MachineOperand::Kind::kRegisters) return std::nullopt;
    if (!operand->registers.IsVector() || operand->registers.count != count) return std::nullopt;
    return operand->registers.first;
  }

  std::optional<MatrixFactor> FactorNamed(std::string_view type, Field format_field, Field modifiers) const {
    using enum FloatFormat;
    constexpr std::array kChosenFormats = {kFp8, kBf8, kFp6, kBf6, kFp4};
    const bool is_signed = type == "I8" || (FieldValue(modifiers) & kNegLoBit) != 0;
    if (type == "F64") return MatrixFactor{.bits = 64};
    if (type == "F32") return MatrixFactor{.bits = 32};
    if (type == "XF32") return MatrixFactor{.bits = 32, .kept_bits = 0xffffe000};
    if (type == "BF16") return MatrixFactor{.bits = 16};
    if (type == "F16") return FactorOfFormat(kF16);
    if (type == "FP8") return FactorOfFormat(core_.has_fnuz_floats ? kFp8Fnuz : kFp8);
    if (type == "BF8") return FactorOfFormat(core_.has_fnuz_floats ? kBf8Fnuz : kBf8);
    if (type == "F4") return FactorOfFormat(kFp4);
    if (type == "I8" || type == "IU8") {
      return MatrixFactor{.bits = 8, .values = is_signed ? kSignedByteValues : kUnsignedValues};
    }
    if (type == "IU4") return MatrixFactor{.bits = 4, .values = is_signed ? kSignedNibbleValues : kUnsignedValues};
    const auto chosen = static_cast<size_t>(FieldValue(format_field));
    if (HasChosenFormats() && chosen < kChosenFormats.size()) return FactorOfFormat(kChosenFormats[chosen]);
    return std::nullopt;
  }

  bool ReadTypes() {
    using enum Field;
    const auto a = FactorNamed(name_.a, IsMfma() ? kCbsz : kMatrixAFormat, kSrc0Modifiers);
    const auto b = FactorNamed(name_.b, IsMfma() ? kBlgp : kMatrixBFormat, kSrc1Modifiers);
    const bool is_mixed = name_.sum == "BF16F32";
    const std::optional<SumType> d = is_mixed ? SumType::kBf16 : SumTypeNamed(name_.sum);
    if (!a || !b || !d) return false;
    product_.a = *a;
    product_.b = *b;
    product_.c.type = is_mixed ? SumType::kF32 : *d;
    product_.d.type = *d;
    shape_.a_bits = a->bits;
    shape_.b_bits = b->bits;
    product_.obeys_denormal_mode = IsMfma() && name_.a == "F32";
    product_.flushes_denormals = core_.flushes_denormals;
    product_.least_normal_factor = name_.a == "F16" ? 0x1p-14F : std::numeric_limits<float>::min();
    return true;
  }

  bool ReadMfmaFields() {
    const int cbsz = FieldValue(Field::kCbsz);
    const int blgp = FieldValue(Field::kBlgp);
    const MachineOperand* result = instruction_.Find(Field::kVdst);
    if (result == nullptr || shape_.lanes != kWidestWave) return false;
    shape_.blocks = result->registers.count * kWidestWave / RegistersOfSum(product_.d, shape_.m * shape_.n);
    if (shape_.blocks == 0) return false;
    if (shape_.is_sparse || HasChosenFormats()) return true;
    if (product_.d.type == SumType::kF64) {
      product_.a.flipped_bits = (blgp & 1) != 0 ? kWordSign : 0;
      product_.b.flipped_bits = (blgp & 2) != 0 ? kWordSign : 0;
      product_.c.is_negated = (blgp & 4) != 0;
      return blgp == 0 || core_.has_few_lane_patterns;
    }
    if (blgp != 0 && core_.has_few_lane_patterns && shape_.blocks == 1 && name_.a != "F32") return false;
    product_.b.blgp = blgp;
    shape_.sharing_blocks = 1 << cbsz;
    shape_.lending_block = cbsz == 0 ? 0 : FieldValue(Field::kAbid);
    return shape_.sharing_blocks <= shape_.blocks && shape_.lending_block < shape_.sharing_blocks;
  }

  bool ReadWmmaFields() {
    const int a = FieldValue(Field::kSrc0Modifiers);
    const int b = FieldValue(Field::kSrc1Modifiers);
    const int c = FieldValue(Field::kSrc2Modifiers);
    if (product_.d.type == SumType::kI32) {
      product_.clamps = FieldValue(Field::kClamp) != 0;
      return ((a | b | c) & kNegHiBit) == 0 && (c & kNegLoBit) == 0;
    }
    const auto signs = [](int modifiers) {
      return ((modifiers & kNegLoBit) != 0 ? kWordSign >> 16 : 0) | ((modifiers & kNegHiBit) != 0 ? kWordSign : 0);
    };
    product_.a.flipped_bits = signs(a);
    product_.b.flipped_bits = signs(b);
    product_.c.is_negated = (c & kNegLoBit) != 0;
    product_.c.is_absolute = (c & kNegHiBit) != 0;
    if (core_.layout == MatrixLayout::kCopiedWmma && product_.d.type != SumType::kF32) {
      product_.c.half = product_.d.half = c >> kOpSelShift & 1;
    }
    return core_.layout != MatrixLayout::kDeepWmma || signs(a | b) == 0;
  }

  bool ReadRegisters() {
    const ProductLayout& layout = product_.layout;
    const auto a = VectorsAt(Field::kSrc0, layout.a_items * shape_.a_bits / 32);
    const auto b = VectorsAt(Field::kSrc1, layout.b_items * shape_.b_bits / 32);
    const Field c_field = shape_.is_sparse ? Field::kVdst : Field::kSrc2;
    const auto c = VectorsAt(c_field, RegistersOfSum(product_.c, layout.d_items));
    const auto d = VectorsAt(Field::kVdst, RegistersOfSum(product_.d, layout.d_items));
    const MachineOperand* addend = instruction_.Find(c_field);
    if (addend != nullptr && addend->kind == MachineOperand::Kind::kNumber) {
      product_.c.constant = ConstantOfSum(addend->number, product_.c.type);
    }
    if (!a || !b || !d || (!c && !product_.c.constant)) return false;
    product_.a.first_register = *a;
    product_.b.first_register = *b;
    product_.c.first_register = c.value_or(kVgpr0);
    product_.d.first_register = *d;
    return true;
  }

  // A register may have room for several sets of indices, of which the instruction picks one.
  bool ReadIndices() {
    using enum Field;
    const int set_bits = 2 * product_.layout.a_items;
    const std::optional<int> indices = VectorsAt(IsMfma() ? kSparseIndex : kSrc2, (set_bits + 31) / 32);
    const int key = FieldValue(kIndexKey8) | FieldValue(kIndexKey16) | FieldValue(kIndexKey32);
    const int set = !IsMfma() ? key : FieldValue(kCbsz) % 4 == 0 ? FieldValue(kAbid) : 0;
    product_.index_register = indices.value_or(0);
    product_.first_index_bit = set * set_bits % 32;
    return indices && (key == 0 || set_bits < 32);
  }

  std::optional<MatrixScales> ScalesAt(Field field, int rows, int selector, int format) const {
    constexpr int kExponentShift = 23;
    if (format > 2) return std::nullopt;
    MatrixScales scales = {
        .values = format == 1 ? E5m3Values() : ValuesOf(format == 0 ? FloatFormat::kE8M0 : FloatFormat::kFp8),
        .scalar_shift = IsMfma() ? kExponentShift : 0,
        .layout = LayOutScales(core_.layout, rows, selector)};
    const MachineOperand* operand = instruction_.Find(field);
    if (operand->kind == MachineOperand::Kind::kRegisters) {
      scales.first_register = operand->registers.first;
      return scales;
    }
    if (operand->kind != MachineOperand::Kind::kNumber || (!IsMfma() && operand->number != 0)) return std::nullopt;
    if (IsMfma()) scales.constant = scales.values[static_cast<size_t>(operand->number >> kExponentShift & 255)];
    return scales;
  }

  bool ReadScales() {
    using enum Field;
    if (instruction_.Find(kScale0) == nullptr) return true;
    const auto selector = [&](Field modifiers, Field half) {
      return IsMfma() ? FieldValue(modifiers) >> kOpSelShift & 3 : FieldValue(half) & 1;
    };
    const auto a = ScalesAt(kScale0, shape_.m, selector(kSrc0Modifiers, kScaleHalfA), FieldValue(kScaleFormatA));
    const auto b = ScalesAt(kScale1, shape_.n, selector(kSrc1Modifiers, kScaleHalfB), FieldValue(kScaleFormatB));
    if (!a || !b) return false;
    product_.a_scales = *a;
    product_.b_scales = *b;
    product_.scale_block = instruction_.name.starts_with("V_WMMA_SCALE16") ? 16 : 32;
    return true;
  }

  const MachineInstruction& instruction_;
  MatrixCore core_;
  MatrixName name_;
  ProductShape shape_;
  MatrixProduct product_;
};

}  // namespace

std::unique_ptr<Arithmetic> DecodeMatrix(const MachineInstruction& instruction, const Target& target) {
  if (!instruction.op.IsMatrix()) return nullptr;
  const std::optional<MatrixName> name = SplitMatrixName(instruction.name);
  return name ? MatrixDecoder(instruction, target, *name).Decode() : nullptr;
}

}  // namespace wavecnt::inline emulator
