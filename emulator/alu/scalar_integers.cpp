// Scalar instructions on integers and bits. A row is a lambda, as the vector ones are. A bool parameter is SCC, and a
// bool or Flagged result sets it.
#include <absl/container/flat_hash_map.h>

#include <bit>
#include <string>
#include <utility>

#include "emulator/alu/bit_math.h"
#include "emulator/alu/decoders.h"
#include "emulator/alu/sources.h"

namespace wavecnt::inline emulator {
namespace {

using ScalarFormula = Flagged<uint64_t> (*)(uint64_t a, uint64_t b, uint64_t c);

enum class ScalarForm : uint8_t {
  kPlain,
  kReadsResult,  // Its second source is its destination.
  kSavesExec,    // Its second source is EXEC, which gets the result. The destination gets the old EXEC.
  kWritesExec,   // Likewise, but the destination gets the result too.
};

struct ScalarRow {
  ScalarFormula formula;
  std::array<AluType, 3> sources;
  AluType result;
  bool sets_scc;
  ScalarForm form = ScalarForm::kPlain;
};

template <typename Lambda, typename... Parameters, size_t... kIndex>
Flagged<uint64_t> CallScalar(const std::array<uint64_t, 3>& values, std::index_sequence<kIndex...> /*indices*/) {
  const auto result = Lambda()(static_cast<Parameters>(values[kIndex])...);
  if constexpr (std::is_same_v<decltype(result), const bool>) {
    return {0, result};
  } else if constexpr (kHasFlag<std::remove_const_t<decltype(result)>>) {
    return {static_cast<uint64_t>(result.value), result.flag};
  } else {
    return {static_cast<uint64_t>(result), false};
  }
}

template <typename Lambda, typename Result, typename... Parameters>
ScalarRow ScalarRowOf(Result (Lambda::*)(Parameters...) const) {
  const ScalarFormula formula = [](uint64_t a, uint64_t b, uint64_t c) {
    return CallScalar<Lambda, Parameters...>({a, b, c}, std::index_sequence_for<Parameters...>());
  };
  return {formula, {kTypeOf<Parameters>...}, kResultTypeOf<Result>, kHasFlag<Result>};
}

class ScalarTable {
 public:
  // `type` takes the place of a # in the name.
  void AddRow(std::string_view name, const ScalarRow& row) {
    std::string spelled(name);
    if (const size_t at = spelled.find('#'); at != std::string::npos) spelled.replace(at, 1, type);
    rows.insert_or_assign(std::move(spelled), row);
  }

  template <typename Lambda>
  void Add(std::string_view name, Lambda /*lambda*/, ScalarForm form = ScalarForm::kPlain) {
    ScalarRow row = ScalarRowOf(&Lambda::operator());
    row.form = form;
    AddRow(name, row);
  }

  // With its saveexec and wrexec forms.
  template <typename Lambda>
  void AddLogic(const std::string& name, Lambda lambda) {
    Add(name + "_B#", lambda);
    Add(name + "_SAVEEXEC_B#", lambda, ScalarForm::kSavesExec);
    Add(name + "_WREXEC_B#", lambda, ScalarForm::kWritesExec);
  }

  // With its form for a 16-bit constant.
  template <typename Lambda>
  void AddComparison(const std::string& predicate, Lambda lambda) {
    Add("S_CMP_" + predicate + "_#", lambda);
    Add("S_CMPK_" + predicate + "_#", lambda);
  }

  std::string_view type;
  absl::flat_hash_map<std::string, ScalarRow> rows;
};

template <typename T>
Flagged<T> Tested(T value) {
  return {value, value != 0};
}

Flagged<uint32_t> WithCarry(uint64_t exact) { return {static_cast<uint32_t>(exact), exact > UINT32_MAX}; }
Flagged<int32_t> WithOverflow(int64_t exact) {
  return {static_cast<int32_t>(exact), exact != static_cast<int32_t>(exact)};
}
uint32_t MagnitudeOfWord(uint32_t value) { return static_cast<int32_t>(value) < 0 ? 0 - value : value; }

// The lowest bit of each four says whether any of them is set.
template <typename T>
T AnyInQuads(T bits) {
  return (bits | bits >> 1 | bits >> 2 | bits >> 3) & std::numeric_limits<T>::max() / 15;
}

template <typename T>
T QuadMask(T bits) {
  T mask = 0;
  for (uint32_t quad = 0; quad < kBitsOf<T> / 4; ++quad) mask |= (AnyInQuads(bits) >> 4 * quad & 1) << quad;
  return mask;
}

uint64_t DoubledBits(uint32_t bits) {
  uint64_t doubled = 0;
  for (uint32_t bit = 0; bit < 32; ++bit) doubled |= uint64_t{bits >> bit & 1} * 3 << 2 * bit;
  return doubled;
}

template <typename T>
void AddScalarBits(ScalarTable& table) {
  using Signed = std::make_signed_t<T>;
  using enum ScalarForm;
  table.type = sizeof(T) == 4 ? "32" : "64";
  for (const char* name : {"S_MOV_B#", "S_MOVK_I#", "S_MOVRELS_B#", "S_MOVRELD_B#", "S_MOVRELSD_2_B#"})
    table.Add(name, [](T a) { return a; });
  table.Add("S_CSELECT_B#", [](T a, T b, bool scc) { return scc ? a : b; });
  for (const char* name : {"S_CMOV_B#", "S_CMOVK_I#"})
    table.Add(name, [](T a, T old, bool scc) { return scc ? a : old; }, kReadsResult);

  table.Add("S_NOT_B#", [](T a) { return Tested<T>(~a); });
  table.AddLogic("S_AND", [](T a, T b) { return Tested<T>(a & b); });
  table.AddLogic("S_OR", [](T a, T b) { return Tested<T>(a | b); });
  table.AddLogic("S_XOR", [](T a, T b) { return Tested<T>(a ^ b); });
  table.AddLogic("S_NAND", [](T a, T b) { return Tested<T>(~(a & b)); });
  table.AddLogic("S_NOR", [](T a, T b) { return Tested<T>(~(a | b)); });
  table.AddLogic("S_XNOR", [](T a, T b) { return Tested<T>(~(a ^ b)); });
  table.AddLogic("S_ANDN1", [](T a, T b) { return Tested<T>(~a & b); });
  table.AddLogic("S_ANDN2", [](T a, T b) { return Tested<T>(a & ~b); });
  table.AddLogic("S_ORN1", [](T a, T b) { return Tested<T>(~a | b); });
  table.AddLogic("S_ORN2", [](T a, T b) { return Tested<T>(a | ~b); });

  table.Add("S_LSHL_B#", [](T a, uint32_t b) { return Tested<T>(a << ShiftCount<T>(b)); });
  table.Add("S_LSHR_B#", [](T a, uint32_t b) { return Tested<T>(a >> ShiftCount<T>(b)); });
  table.Add("S_ASHR_I#", [](Signed a, uint32_t b) { return Tested<Signed>(a >> ShiftCount<T>(b)); });
  table.Add("S_BFE_U#", [](T a, uint32_t b) { return Tested(BitFieldOf(a, b, b >> 16 & 127)); });
  table.Add("S_BFE_I#", [](Signed a, uint32_t b) { return Tested(BitFieldOf(a, b, b >> 16 & 127)); });
  table.Add("S_BFM_B#", [](uint32_t a, uint32_t b) { return FieldMask<T>(a, b); });
  table.Add("S_BREV_B#", [](T a) { return ReversedBits(a); });
  table.Add("S_BITSET0_B#", [](uint32_t a, T old) { return old & ~(T{1} << ShiftCount<T>(a)); }, kReadsResult);
  table.Add("S_BITSET1_B#", [](uint32_t a, T old) { return old | T{1} << ShiftCount<T>(a); }, kReadsResult);
  table.Add("S_BITCMP0_B#", [](T a, uint32_t b) { return (a >> ShiftCount<T>(b) & 1) == 0; });
  table.Add("S_BITCMP1_B#", [](T a, uint32_t b) { return (a >> ShiftCount<T>(b) & 1) == 1; });

  table.Add("S_BCNT0_I32_B#", [](T a) { return Tested(std::popcount(~a)); });
  table.Add("S_BCNT1_I32_B#", [](T a) { return Tested(std::popcount(a)); });
  table.Add("S_FF0_I32_B#", [](T a) { return ZerosBelow(~a); });
  table.Add("S_FF1_I32_B#", [](T a) { return ZerosBelow(a); });
  table.Add("S_FLBIT_I32_B#", [](T a) { return ZerosAbove(a); });
  table.Add(sizeof(T) == 4 ? "S_FLBIT_I32" : "S_FLBIT_I32_I64", [](Signed a) { return SignBitsAbove(a); });
  table.Add("S_WQM_B#", [](T a) { return Tested<T>(AnyInQuads(a) * 15); });
  table.Add("S_QUADMASK_B#", [](T a) { return Tested(QuadMask(a)); });
}

template <typename T>
void AddScalarOrder(ScalarTable& table, std::string_view type) {
  table.type = type;
  table.AddComparison("EQ", [](T a, T b) { return a == b; });
  table.AddComparison("LG", [](T a, T b) { return a != b; });
  table.AddComparison("LT", [](T a, T b) { return a < b; });
  table.AddComparison("LE", [](T a, T b) { return a <= b; });
  table.AddComparison("GT", [](T a, T b) { return a > b; });
  table.AddComparison("GE", [](T a, T b) { return a >= b; });
  table.Add("S_MIN_#", [](T a, T b) { return Flagged<T>{std::min(a, b), a < b}; });
  table.Add("S_MAX_#", [](T a, T b) { return Flagged<T>{std::max(a, b), a >= b}; });
}

void AddScalarArithmetic(ScalarTable& table) {
  table.Add("S_ADD_U32", [](uint32_t a, uint32_t b) { return WithCarry(uint64_t{a} + b); });
  table.Add("S_SUB_U32", [](uint32_t a, uint32_t b) { return WithCarry(uint64_t{a} - b); });
  table.Add("S_ADDC_U32", [](uint32_t a, uint32_t b, bool scc) { return WithCarry(uint64_t{a} + b + (scc ? 1 : 0)); });
  table.Add("S_SUBB_U32", [](uint32_t a, uint32_t b, bool scc) { return WithCarry(uint64_t{a} - b - (scc ? 1 : 0)); });
  for (const char* name : {"S_ADD_I32", "S_ADDK_I32"})
    table.Add(name, [](int32_t a, int32_t b) { return WithOverflow(int64_t{a} + b); });
  table.Add("S_SUB_I32", [](int32_t a, int32_t b) { return WithOverflow(int64_t{a} - b); });
  table.Add("S_LSHL1_ADD_U32", [](uint32_t a, uint32_t b) { return WithCarry((uint64_t{a} << 1) + b); });
  table.Add("S_LSHL2_ADD_U32", [](uint32_t a, uint32_t b) { return WithCarry((uint64_t{a} << 2) + b); });
  table.Add("S_LSHL3_ADD_U32", [](uint32_t a, uint32_t b) { return WithCarry((uint64_t{a} << 3) + b); });
  table.Add("S_LSHL4_ADD_U32", [](uint32_t a, uint32_t b) { return WithCarry((uint64_t{a} << 4) + b); });
  for (const char* name : {"S_MUL_I32", "S_MULK_I32"}) table.Add(name, [](uint32_t a, uint32_t b) { return a * b; });
  table.Add("S_MUL_HI_U32", [](uint32_t a, uint32_t b) { return static_cast<uint32_t>(uint64_t{a} * b >> 32); });
  table.Add("S_MUL_HI_I32", [](int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} * b >> 32); });
  table.Add("S_ABS_I32", [](uint32_t a) { return Tested(MagnitudeOfWord(a)); });
  table.Add("S_ABSDIFF_I32", [](uint32_t a, uint32_t b) { return Tested(MagnitudeOfWord(a - b)); });

  table.Add("S_ADD_U64", [](uint64_t a, uint64_t b) { return a + b; });
  table.Add("S_SUB_U64", [](uint64_t a, uint64_t b) { return a - b; });
  table.Add("S_MUL_U64", [](uint64_t a, uint64_t b) { return a * b; });
  table.Add("S_CMP_EQ_U64", [](uint64_t a, uint64_t b) { return a == b; });
  table.Add("S_CMP_LG_U64", [](uint64_t a, uint64_t b) { return a != b; });

  table.Add("S_SEXT_I32_I8", [](int32_t a) { return BitFieldOf(a, 0, 8); });
  table.Add("S_SEXT_I32_I16", [](int32_t a) { return BitFieldOf(a, 0, 16); });
  table.Add("S_PACK_LL_B32_B16", [](uint32_t a, uint32_t b) { return (a & 0xffff) | b << 16; });
  table.Add("S_PACK_LH_B32_B16", [](uint32_t a, uint32_t b) { return (a & 0xffff) | (b & 0xffff0000); });
  table.Add("S_PACK_HL_B32_B16", [](uint32_t a, uint32_t b) { return a >> 16 | b << 16; });
  table.Add("S_PACK_HH_B32_B16", [](uint32_t a, uint32_t b) { return a >> 16 | (b & 0xffff0000); });
  table.Add("S_BITREPLICATE_B64_B32", [](uint32_t a) { return DoubledBits(a); });
}

const ScalarRow* FindScalarRow(std::string_view name) {
  static const ScalarTable table = [] {
    ScalarTable made;
    AddScalarBits<uint32_t>(made);
    AddScalarBits<uint64_t>(made);
    AddScalarOrder<uint32_t>(made, "U32");
    AddScalarOrder<int32_t>(made, "I32");
    AddScalarArithmetic(made);
    return made;
  }();
  const auto found = table.rows.find(std::string(name));
  return found == table.rows.end() ? nullptr : &found->second;
}

class ScalarComputation final : public Arithmetic {
 public:
  ScalarComputation(const ScalarRow& row, const std::array<UniformSource, 3>& sources, RegisterRange result)
      : formula_(row.formula), sources_(sources), result_(result), sets_scc_(row.sets_scc), form_(row.form) {
    if (form_ >= ScalarForm::kSavesExec) exec_ = Registers(kExec, BitsIn(row.result) / 32);
    fills_results = form_ != ScalarForm::kReadsResult;
  }

  void Run(RegisterFile& registers) const override {
    const uint64_t second = sources_[1].Read(registers);
    const auto [value, scc] = formula_(sources_[0].Read(registers), second, sources_[2].Read(registers));
    Write(exec_, value, registers);
    Write(result_, form_ == ScalarForm::kSavesExec ? second : value, registers);
    if (sets_scc_) registers.scalar(kScc) = scc ? 1 : 0;
  }

 private:
  static void Write(RegisterRange to, uint64_t value, RegisterFile& registers) {
    if (to.count > 0) registers.scalar(to.first) = static_cast<uint32_t>(value);
    if (to.count > 1) registers.scalar(to.first + 1) = static_cast<uint32_t>(value >> 32);
  }

  ScalarFormula formula_;
  std::array<UniformSource, 3> sources_;
  RegisterRange result_;
  RegisterRange exec_ = {};
  bool sets_scc_;
  ScalarForm form_;
};

}  // namespace

std::unique_ptr<Arithmetic> DecodeScalarInteger(const AluInstruction& instruction) {
  const ScalarRow* row = FindScalarRow(instruction.name);
  if (row == nullptr) return nullptr;
  const MachineInstruction& machine = instruction.machine;
  const std::span<const MachineOperand> all = machine.operands;
  const bool has_result = row->result != AluType::kNone;
  if (has_result && all[0].kind == MachineOperand::Kind::kSpecial) return nullptr;
  std::vector<SourceOperand> operands = SourcesAmong(all.subspan(has_result ? 1 : 0));
  if (row->form == ScalarForm::kReadsResult) operands = {operands[0], {all[0]}};
  std::array<UniformSource, 3> sources = {};
  for (size_t index = 0; index < sources.size(); ++index) {
    const AluType type = row->sources[index];
    if (type == AluType::kBit) sources[index] = UniformSource::InRegisters(Registers(kScc));
    if (index >= operands.size()) continue;
    MachineOperand& operand = operands[index].operand;
    if (operand.field == Field::kSimm16) {
      operand.number =
          instruction.name.ends_with("_U32") ? operand.number & 0xffff : static_cast<int16_t>(operand.number);
    }
    const std::optional<UniformSource> source = UniformSource::Of(operand, type, machine, instruction.target);
    if (!source) return nullptr;
    sources[index] = *source;
  }
  if (row->form >= ScalarForm::kSavesExec)
    sources[1] = UniformSource::InRegisters(Registers(kExec, BitsIn(row->result) / 32));
  return std::make_unique<ScalarComputation>(*row, sources, has_result ? all[0].registers : RegisterRange());
}

}  // namespace wavecnt::inline emulator
