// Looks for inputs with which a path runs. It proves nothing by failing.
//
// It takes a decision that does not hold, and asks which value of one operand would make it hold; then which value of
// one of that operand's would give that, and so on down to an input, which it changes.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/algebra/decisions.h"

namespace wavecnt::inline lanes {

// By node. An input that is absent has the least value that its known bits allow.
using Witness = absl::flat_hash_map<uint32_t, uint32_t>;

// Starts from `witness`, and changes it only if it succeeds. What it costs is added to `work`.
bool Satisfy(const WaveValues& values, std::span<const Decision> decisions, Witness& witness, int64_t& work);

// Gives each argument of the kernel a size such as people use, where the decisions still hold with it.
void Polish(const WaveValues& values, std::span<const Decision> decisions, Witness& witness);

// The inputs that the decisions depend on, oldest first.
std::vector<Word> InputsOf(const WaveValues& values, std::span<const Decision> decisions);

}  // namespace wavecnt::inline lanes
