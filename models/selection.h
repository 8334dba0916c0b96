// Which rules and hazards a job checks, and what it makes of their evidence.
#pragma once

#include <string_view>
#include <vector>

#include "models/rules.h"

namespace wavecnt::inline models {

struct HazardInfo;

// What --enable, --disable, --only or ignore= lists.
struct Named {
  Rules rules = {};
  std::vector<const HazardInfo*> hazards = {};

  // Returns whether a rule or a hazard has that name.
  bool Add(std::string_view name);
  bool empty() const { return rules.empty() && hazards.empty(); }
  // A name also stands for the hazards that have been split from it.
  bool HasHazard(const HazardInfo& hazard) const;

  bool operator==(const Named&) const = default;
};

enum class Grading : uint8_t {
  kByEvidence,  // A conditional finding is a warning, and a disputed one is only counted.
  kStrict,      // Both are errors.
  kToRepair,    // As strict, and since all are cured together, the cure of any may stand in for another's.
};

struct Selection {
  Selection(Rules all = {}) : rules(all) {}  // NOLINT(google-explicit-constructor): most callers want whole rules.

  Rules rules;
  Named enabled;  // Only the hazards of these two count. They overrule `rules`.
  Named disabled;
  Grading grading = Grading::kToRepair;
  bool assumes_plain = false;  // No access without coherence bits is atomic or volatile.

  bool Has(Rule rule) const { return rules.Has(rule); }
  bool Has(const HazardInfo& hazard) const;
  bool HasAny(Rules some) const;
  // Whether a finding that is in doubt is an error. A disputed one is if its hazard has been asked for by name.
  bool Promotes(Evidence evidence, std::string_view hazard) const;
  Selection operator&(Rules kept) const;
  Selection operator-(Rules dropped) const { return *this & (kAllRules - dropped); }
};

}  // namespace wavecnt::inline models
