#include "verifier/fix/expansions.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace wavecnt::inline verifier {
namespace {

// Which part of its instruction an edit loosens.
std::pair<size_t, size_t> PartOf(const Edit& edit) {
  const auto* threshold = edit.As<SetThreshold>();
  const auto* delay = edit.As<SetDelayHalf>();
  const size_t field = threshold != nullptr ? Index(threshold->counter) : delay != nullptr ? delay->half : 0;
  return {edit.change.index(), field};
}

struct Requests {
  Edit least;
  std::set<uint32_t> members = {};
  bool differ = false;

  void Add(const Edit& edit) {
    members.insert(edit.instruction);
    if (const auto* threshold = edit.As<SetThreshold>()) {
      if (threshold->limit < least.As<SetThreshold>()->limit) least = edit;
    } else {
      differ = differ || edit.change != least.change;
    }
  }
};

}  // namespace

bool TouchesSharedSite(const Sites& sites, std::span<const Edit> edits) {
  return std::ranges::any_of(edits, [&](const Edit& edit) { return sites.IsShared(edit.instruction); });
}

std::vector<Edit> AgreedEdits(const Sites& sites, std::span<const Edit> edits) {
  std::vector<Edit> agreed;
  std::map<std::pair<uint32_t, std::pair<size_t, size_t>>, Requests> by_part;
  for (const Edit& edit : edits) {
    if (edit.Loosens() && sites.IsShared(edit.instruction)) {
      by_part.try_emplace({sites.Of(edit.instruction), PartOf(edit)}, Requests{edit}).first->second.Add(edit);
    } else {
      agreed.push_back(edit);
    }
  }
  for (const auto& [part, requests] : by_part) {
    if (!requests.differ && requests.members.size() == sites.Members(part.first).size())
      agreed.push_back(requests.least);
  }
  return agreed;
}

}  // namespace wavecnt::inline verifier
