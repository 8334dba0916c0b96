// What a verdict on races may take for granted. Only a verdict that takes nothing for granted is complete, and only
// that may silence a warning or loosen a wait. exemptions.h has the kinds that excuse a pair of accesses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "verifier/lds_coverage.h"

namespace wavecnt::inline verifier {

struct AssumptionKind {
  std::string_view name;
  std::string_view help = {};  // What would settle it; empty if no option would.
};

namespace assumed {

inline constexpr AssumptionKind kOff = {LdsCoverage::kRuleIsOff, "switch the rule lds-race on"};
inline constexpr AssumptionKind kCalled = {"called", "check it together with a kernel that calls it"};
inline constexpr AssumptionKind kShape = {"shape", "--workgroup-size states the shape"};
inline constexpr AssumptionKind kLdsPointers = {"lds-pointers"};
inline constexpr AssumptionKind kFlat = {"flat", "--flat-is-global says that none does"};
inline constexpr AssumptionKind kFlatReadAsGlobal = {"flat", "--no-flat-is-global lets the search follow it"};
inline constexpr AssumptionKind kAddress = {"address", "--arg gives an argument that it comes from"};
inline constexpr AssumptionKind kNotFollowed = {"not-followed"};
inline constexpr AssumptionKind kLimit = {"limit", "--arg leaves fewer paths"};
inline constexpr AssumptionKind kWavesAgree = {"waves-agree", "--arg gives an argument that it depends on"};
inline constexpr AssumptionKind kUniformLoad = {"uniform-load"};
inline constexpr AssumptionKind kBarrier = {"barrier"};
inline constexpr AssumptionKind kPoll = {"poll"};
inline constexpr AssumptionKind kLanes = {"lanes", "--arg gives an argument that their masks depend on"};
inline constexpr AssumptionKind kPath = {"path", "--arg or assume= rules the path in or out"};

}  // namespace assumed

// The first reason that was met for each kind.
class AssumptionSet {
 public:
  bool empty() const { return entries_.empty(); }
  bool Has(const AssumptionKind& kind) const;

  void Add(const AssumptionKind& kind, std::string reason);
  void Add(const AssumptionSet& other);
  void ListFor(const std::string& function, LdsCoverage& coverage) const;

 private:
  struct Entry {
    const AssumptionKind* kind;
    std::string reason;
  };

  std::vector<Entry> entries_;
};

}  // namespace wavecnt::inline verifier
