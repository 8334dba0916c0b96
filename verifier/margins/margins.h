// How much time hides a missing wait or a race.
//
//   ds_read_b32 v1, v0          usually takes 48 cycles
//   ...                         ten instructions of 4 cycles
//   v_add_f32 v2, v1, v1        issues 44 cycles after it at the soonest: a margin of -4
//
// A margin only orders findings. It is an estimate, and a load can be late by any amount.
#pragma once

#include <span>

#include "verifier/analyses.h"
#include "verifier/finding.h"

namespace wavecnt::inline verifier {

// A wait for memory is missing.
inline constexpr Rules kWaitRules = {Rule::kMissingWait, Rule::kWritebackWait, Rule::kInvalidateWait,
                                     Rule::kLdsDmaWait,  Rule::kBarrierWait,   Rule::kReleaseWait};

// Sets `margin_cycles` of each finding that timing decides. It needs only the producer and the consumer.
// `kernel` is the one that ran, where the findings may name its callees.
void AddMargins(ProgramAnalyses& analyses, std::span<Finding> findings, uint32_t kernel = kNowhere);

}  // namespace wavecnt::inline verifier
