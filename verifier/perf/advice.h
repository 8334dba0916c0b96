// Puts a move of waits into words.
#pragma once

#include <string>

#include "verifier/perf/sinking.h"

namespace wavecnt::inline verifier {

// redundant-wait if it only drops thresholds, and else excessive-wait.
Rule RuleOfMove(const Move& move);

std::string Advice(const Program& program, const Move& move);
// Of a move that needs a flush before its loop.
std::string AdviceForLoop(const Program& program, const Move& move);

// The counter whose thresholds a finding loosens, if it does.
Counter TunedCounter(const Finding& finding);

}  // namespace wavecnt::inline verifier
