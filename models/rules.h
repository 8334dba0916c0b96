// The rules that a finding can name. Their names are part of the interface.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/enum_set.h"

namespace wavecnt::inline models {

enum class Rule : uint8_t {
  kMissingWait,
  kMissingWaitAlu,
  kMissingNop,
  kWritebackWait,
  kInvalidateWait,
  kLdsDmaWait,
  kBarrierWait,
  kReleaseWait,
  kLdsRace,
  kGlobalRace,
  kStalePoll,
  kBarrierMismatch,
  kBarrierDivergence,
  kDeadlock,
  kInstructionLimit,
  kLdsBounds,
  kOutOfBounds,
  kUnsetRegister,
  kUnsetLds,
  kUnallocatedRegister,
  kLaneRange,
  kAddressOverflow,
  kErratum,
  kMissingDelayAlu,
  kRedundantDelayAlu,
  kRedundantWait,
  kExcessiveWait,
  kLoopWait,
  kRedundantNop,
  kRepeatedFence,
  kWideFence,
  kUnchecked,
};
using Rules = EnumSet<Rule>;

inline constexpr Rules kAllRules = Rules::Range(Rule::kMissingWait, Rule::kUnchecked);
inline constexpr Rules kHandOffRules = {Rule::kGlobalRace, Rule::kStalePoll};
inline constexpr Rules kFenceRules = {Rule::kRepeatedFence, Rule::kWideFence};  // They advise, and have no edit.
inline constexpr Rules kPerfRules = {Rule::kMissingDelayAlu, Rule::kRedundantDelayAlu, Rule::kRedundantWait,
                                     Rule::kExcessiveWait,   Rule::kLoopWait,          Rule::kRedundantNop,
                                     Rule::kRepeatedFence,   Rule::kWideFence};

// From the least to the most serious.
enum class Severity : uint8_t { kNote, kPerf, kWarning, kError };

// How sure it is that the hardware needs what a finding asks for. From the surest.
enum class Evidence : uint8_t {
  kEstablished,
  kConditional,  // Only in a mode that the input does not state.
  kDisputed,     // Compilers and AMD's tables disagree, and shipped code does not pad it.
};

std::string_view EvidenceName(Evidence evidence);
std::string_view RuleName(Rule rule);
std::optional<Rule> FindRule(std::string_view name);
std::string_view SeverityName(Severity severity);

}  // namespace wavecnt::inline models
