// How much the search for LDS races can vouch for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavecnt::inline verifier {

struct LdsCoverage {
  static constexpr std::string_view kRuleIsOff = "off";  // The kind of assumption where no search was asked for.

  // Something that a clean report takes for granted. A race may have been missed if it does not hold.
  struct Assumption {
    std::string function;
    std::string kind;  // A name in verifier/races/assumptions.h or exemptions.cpp.
    std::string reason;
    std::string help;  // Which option would settle it; empty if none would.
  };

  size_t accesses = 0;
  size_t resolved = 0;                       // The address of every lane was known, each time that it ran.
  std::vector<Assumption> assumptions = {};  // Those of a function stand together, and it has one of each kind at most.

  bool is_complete() const { return assumptions.empty(); }

  LdsCoverage& operator+=(const LdsCoverage& other) {
    accesses += other.accesses;
    resolved += other.resolved;
    assumptions.insert(assumptions.end(), other.assumptions.begin(), other.assumptions.end());
    return *this;
  }
};

}  // namespace wavecnt::inline verifier
