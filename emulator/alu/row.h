// What a vector opcode computes in one lane, and the loop over lanes that is made from that.
//
// A row is written as a lambda, whose parameter types say how the sources are read. Modifiers, denormals, rounding,
// halves and EXEC are no business of a row: lane_step.cpp handles them for all. A 16-bit float comes to its row as a
// float, and is rounded from the float or double that the row returns.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "emulator/alu/alu_type.h"
#include "emulator/register_file.h"
#include "support/enum_set.h"

namespace wavecnt::inline emulator {

inline constexpr size_t kMostRowSources = 5;
// Every loop runs for a multiple of this, so that the compiler makes no code for a remainder.
inline constexpr size_t kLaneBatch = 8;
// A loop's results are two words of value, and then a flag of all ones or all zeros.
inline constexpr size_t kFlagWord = 2;
using RowResults = std::array<LaneWords, kFlagWord + 1>;

// Parameters that stand for no operand.
struct RowSetting {  // A truth table, a predicate or the like.
  uint32_t bits;
};
struct IeeeMode {
  bool is_on;
};
struct LaneIndex {
  uint32_t number;
};

struct LoopInputs {
  size_t count() const { return lanes / kLaneBatch * kLaneBatch; }

  std::array<const LaneWords*, kMostRowSources> sources;  // The upper words of a 64-bit source follow its lower ones.
  size_t lanes;
  uint32_t setting;
  bool is_ieee;
};
using LaneLoop = void (*)(const LoopInputs& inputs, LaneWords* results);

enum class RowTrait : uint8_t {
  // Operands.
  kAccumulates,  // Its last source is its destination.
  kEachSource,   // It is applied to each of two sources, for the two halves of the result.
  kTwoPairs,     // Its first four sources are the halves of two operands.
  kMixed,        // op_sel_hi says which sources are 16-bit floats.
  kToHighHalf,
  kSignsInNeg,  // neg_lo says which sources are signed, and the setting has those bits.
  // Floats.
  kFlushes,  // Whatever MODE says.
  kKeepsDenormalSources,
  kSelects,  // It gives one of its sources.
  kRoundsToNearest,
  kRoundsTowardZero,
  kTranscendental,
  kFloatDot,
  // Others.
  kIgnoresClamp,
  kWorksInPlace,  // Its loop may be given a source as its result.
};

struct AluRow {
  bool Has(RowTrait trait) const { return traits.Has(trait); }

  AluRow With(EnumSet<RowTrait> more) const;
  AluRow Setting(uint32_t bits) const;
  // These put a 16-bit type in place of float: among the first `count` sources, for the result, or for all.
  AluRow Reading(AluType type, size_t count = kMostRowSources) const;
  AluRow Giving(AluType type) const;
  AluRow On(AluType type) const { return Reading(type).Giving(type); }

  LaneLoop loop = nullptr;
  LaneLoop clamping_loop = nullptr;  // For an integer result that the clamp bit saturates.
  std::array<AluType, kMostRowSources> sources = {};
  AluType computed = AluType::kNone;  // What the loop gives.
  AluType result = AluType::kNone;    // What the register gets.
  bool has_flag = false;              // A carry, or the outcome of a comparison.
  uint32_t setting = 0;
  EnumSet<RowTrait> traits = {};
};

// By LLVM's names. A packed opcode, a half of a VOPD and a scalar float opcode use the row of the plain vector one.
class RowTable {
 public:
  // `names` has spaces between them, and `type` takes the place of each #.
  void Add(std::string_view names, const AluRow& row, std::string_view type = {});
  const AluRow* Find(std::string_view name) const;

 private:
  absl::flat_hash_map<std::string, AluRow> rows_;
};

void AddIntegerRows(RowTable& table);
void AddBitRows(RowTable& table);
void AddFloatRows(RowTable& table);
void AddMathRows(RowTable& table);
void AddComparisonRows(RowTable& table);
void AddConversionRows(RowTable& table);
void AddDotRows(RowTable& table);

const AluRow* FindRow(std::string_view name);

template <typename T>
T LoadLane(const LoopInputs& inputs, size_t index, size_t lane) {
  const LaneWords* words = inputs.sources[index];
  if constexpr (std::is_same_v<T, RowSetting>) {
    return {inputs.setting};
  } else if constexpr (std::is_same_v<T, IeeeMode>) {
    return {inputs.is_ieee};
  } else if constexpr (std::is_same_v<T, LaneIndex>) {
    return {static_cast<uint32_t>(lane)};
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(words[0][lane] | uint64_t{words[1][lane]} << 32);
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(words[0][lane]);
  } else {
    return static_cast<T>(words[0][lane]);
  }
}

template <typename T>
void StoreLane(LaneWords* results, size_t lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    results[kFlagWord][lane] = value ? UINT32_MAX : 0;
  } else if constexpr (kHasFlag<T>) {
    StoreLane(results, lane, value.value);
    StoreLane(results, lane, value.flag);
  } else if constexpr (sizeof(T) == 8) {
    results[0][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
    results[1][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32);
  } else if constexpr (sizeof(T) == 4) {
    results[0][lane] = std::bit_cast<uint32_t>(value);
  } else {
    results[0][lane] = static_cast<uint16_t>(value);
  }
}

template <typename Lambda, typename Indices, typename... Parameters>
struct LoopOver;

template <typename Lambda, size_t... kIndex, typename... Parameters>
struct LoopOver<Lambda, std::index_sequence<kIndex...>, Parameters...> {
  static void Run(const LoopInputs& inputs, LaneWords* __restrict results) {
    const size_t count = inputs.count();
    for (size_t lane = 0; lane < count; ++lane)
      StoreLane(results, lane, Lambda()(LoadLane<Parameters>(inputs, kIndex, lane)...));
  }
};

template <typename Lambda, typename Result, typename... Parameters>
AluRow RowOfCall(Result (Lambda::*)(Parameters...) const) {
  return {.loop = LoopOver<Lambda, std::index_sequence_for<Parameters...>, Parameters...>::Run,
          .sources = {kTypeOf<Parameters>...},
          .computed = kResultTypeOf<Result>,
          .result = kResultTypeOf<Result>,
          .has_flag = kHasFlag<Result>};
}

template <typename Lambda>
AluRow RowOf(Lambda /*lambda*/) {
  return RowOfCall(&Lambda::operator());
}

}  // namespace wavecnt::inline emulator
