// Whether two stores to the same bytes put the same value there.
#pragma once

#include <array>

#include "lanes/footprints.h"

namespace wavecnt::inline verifier {

struct StoredData {
  LaneAccess lanes;
  Wide exec = {};
  // For what comes straight from memory, where each comes from: these, and a uniform base.
  std::array<Word, 4> dwords = {};
  std::optional<Word> base = {};
};

// The slice must hold its data.
StoredData DataOf(const Executor& executor, const Footprints& footprints, const Wave& wave, const Operation& op,
                  size_t part);

enum class Likeness : uint8_t {
  kSame,
  kSameInSureLanes,  // Lanes that may or may not be active could store something else.
  kSameSource,       // The same, if memory has not changed between the loads and the waves agree on what is not known.
  kNotKnown,
  kFromElsewhere,
  kDifferent,
};

Likeness CompareData(const WaveValues& values, const StoredData& a, const StoredData& b);

}  // namespace wavecnt::inline verifier
