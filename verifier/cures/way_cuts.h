// Barriers in code that a compiler has written twice. With no barrier to stop it, LLVM copies what follows an `if` into
// both its ways, so an unrolled reduction has no one point between two steps that all waves pass.
//
//        s_cbranch_execnz .Lstep1
//        s_or_b64 exec, exec, s[2:3]            .Lstep1:  ds_write_b32 ...
//                                                         s_or_b64 exec, exec, s[2:3]
//        s_and_saveexec_b64 s[2:3], vcc                   s_and_saveexec_b64 s[2:3], vcc       a barrier before each
//        s_cbranch_execnz .Lstep2                         s_cbranch_execz .Lafter2
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "verifier/cures/wave_agreement.h"

namespace wavecnt::inline verifier {

// For each point from the end of `fork` to its join, the barriers since the fork; -1 for the other points. Those of
// `added` count too. Nothing unless all paths agree, so that no wave can skip one.
std::optional<std::vector<int>> CountBarriers(const PointGraph& graph, const WaveAgreement& agreement, uint32_t fork,
                                              const std::set<CodePoint>& added = {});

// Points of which each path from `fork` to its join passes exactly one, with every lane active again. They lie after
// `from`, and before `to`. Empty if there are none.
std::vector<CodePoint> CutAcrossWays(const PointGraph& graph, const WaveAgreement& agreement, uint32_t fork,
                                     CodePoint from, CodePoint to);

}  // namespace wavecnt::inline verifier
