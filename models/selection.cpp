#include "models/selection.h"

#include <algorithm>

#include "models/hazards.h"

namespace wavecnt::inline models {

bool Named::Add(std::string_view name) {
  const std::optional<Rule> rule = FindRule(name);
  const HazardInfo* hazard = rule ? nullptr : FindHazard(name);
  if (rule) rules.Add(*rule);
  if (hazard != nullptr) hazards.push_back(hazard);
  return rule || hazard != nullptr;
}

bool Named::HasHazard(const HazardInfo& hazard) const {
  return std::ranges::any_of(hazards,
                             [&](const HazardInfo* own) { return own == &hazard || own->name == hazard.split_from; });
}

bool Selection::Has(const HazardInfo& hazard) const {
  return (rules.Has(hazard.rule) || enabled.HasHazard(hazard)) && !disabled.HasHazard(hazard);
}

bool Selection::HasAny(Rules some) const {
  return rules.HasAny(some) ||
         std::ranges::any_of(enabled.hazards, [&](const HazardInfo* hazard) { return some.Has(hazard->rule); });
}

bool Selection::Promotes(Evidence evidence, std::string_view hazard) const {
  return grading != Grading::kByEvidence ||
         (evidence == Evidence::kDisputed && std::ranges::count(enabled.hazards, hazard, &HazardInfo::name) > 0);
}

Selection Selection::operator&(Rules kept) const {
  Selection rest = *this;
  rest.rules = rules & kept;
  std::erase_if(rest.enabled.hazards, [&](const HazardInfo* hazard) { return !kept.Has(hazard->rule); });
  return rest;
}

}  // namespace wavecnt::inline models
