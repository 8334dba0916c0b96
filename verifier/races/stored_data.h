// Whether two stores to the same bytes put the same value there.
#pragma once

#include <array>
#include "lanes/footprints.h"

namespace wavecnt {

struct StoredData {
  LaneAccess lanes;
  Wide exec = {};
  std::array<Word, 4> dwords = {};
};

// The slice must hold its data. A direct load's is not known.
StoredData DataOf(const Executor& executor, const Footprints& footprints, const Wave& wave, const Operation& op,
                  size_t part);

enum class Likeness : uint8_t { kSame, kNotKnown, kDifferent };

Likeness CompareData(const WaveValues& values, const StoredData& a, const StoredData& b);

}  // namespace wavecnt
