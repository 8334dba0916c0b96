#include "verifier/races/assumptions.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline verifier {

bool AssumptionSet::Has(const AssumptionKind& kind) const {
  return std::ranges::count(entries_, &kind, &Entry::kind) > 0;
}

void AssumptionSet::Add(const AssumptionKind& kind, std::string reason) {
  if (!Has(kind)) entries_.push_back({&kind, std::move(reason)});
}

void AssumptionSet::Add(const AssumptionSet& other) {
  for (const Entry& entry : other.entries_) Add(*entry.kind, entry.reason);
}

void AssumptionSet::ListFor(const std::string& function, LdsCoverage& coverage) const {
  for (const Entry& entry : entries_)
    coverage.assumptions.push_back(
        {function, std::string(entry.kind->name), entry.reason, std::string(entry.kind->help)});
}

}  // namespace wavecnt::inline verifier
