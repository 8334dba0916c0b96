// How much the search for LDS races can vouch for.
#pragma once

#include <string>
#include <vector>

namespace wavecnt::inline verifier {

struct LdsCoverage {
  struct Gap {
    std::string function;
    std::string reason;
  };

  size_t accesses = 0;
  size_t resolved = 0;         // The address of every lane was known, each time that it ran.
  std::vector<Gap> gaps = {};  // One for each function in which a race may have been missed.

  LdsCoverage& operator+=(const LdsCoverage& other) {
    accesses += other.accesses;
    resolved += other.resolved;
    gaps.insert(gaps.end(), other.gaps.begin(), other.gaps.end());
    return *this;
  }
};

}  // namespace wavecnt::inline verifier
