// The figures of a comparison, as rows of text.
#pragma once

#include <string>

#include "reports/comparison.h"

namespace wavecnt::inline reports {

// "line 12 -> 14", with "-" for a version that lacks it.
std::string PlacesText(const std::optional<Place>& before, const std::optional<Place>& after);

// With at most `most` of its loops, of its causes and of its lines.
std::string ChangesText(const Comparison& comparison, size_t most, bool colour);

// One line. Unless `is_whole`, a long list of places is cut.
std::string AssumptionText(const std::string& assumption, bool is_whole, bool colour);

}  // namespace wavecnt::inline reports
