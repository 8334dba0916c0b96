#include "reports/diff/matching.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace wavecnt::inline reports {
namespace {

constexpr size_t kMostCells = 1 << 22;
constexpr int kDeepestCut = 8;

int Likeness(const OutlineRow& a, const OutlineRow& b) {
  if (a.mnemonic != b.mnemonic) return 0;
  return 4 + (a.shape == b.shape ? 3 : 0) + (a.flow == b.flow ? 3 : 0) + (a.registers == b.registers ? 1 : 0) +
         (a.depth == b.depth ? 1 : 0);
}

void MatchExactly(Rows before, Rows after, Matches& matches) {
  const size_t width = after.size() + 1;
  std::vector<int> best((before.size() + 1) * width);
  const auto paired = [&](size_t a, size_t b) {
    return Likeness(*before[a], *after[b]) + best[(a + 1) * width + b + 1];
  };
  for (size_t a = before.size(); a-- > 0;) {
    for (size_t b = after.size(); b-- > 0;)
      best[a * width + b] = std::max({paired(a, b), best[(a + 1) * width + b], best[a * width + b + 1]});
  }
  for (size_t a = 0, b = 0; a < before.size() && b < after.size();) {
    if (before[a]->mnemonic == after[b]->mnemonic && best[a * width + b] == paired(a, b)) {
      matches.emplace_back(before[a++], after[b++]);
    } else {
      ++(best[a * width + b] == best[(a + 1) * width + b] ? a : b);
    }
  }
}

// The longest chain, in order in both, of rows whose flow is unique in each.
std::vector<std::pair<size_t, size_t>> Anchors(Rows before, Rows after) {
  struct Seen {
    int before = 0;
    int after = 0;
    size_t index = 0;
  };
  absl::flat_hash_map<uint64_t, Seen> seen;
  for (const OutlineRow* row : before) ++seen[row->flow].before;
  for (size_t index = 0; index < after.size(); ++index) {
    ++seen[after[index]->flow].after;
    seen[after[index]->flow].index = index;
  }
  const auto twin = [&](size_t index) { return seen[before[index]->flow].index; };
  std::vector<size_t> tails;
  std::vector<size_t> previous(before.size());
  for (size_t index = 0; index < before.size(); ++index) {
    if (const Seen own = seen[before[index]->flow]; own.before != 1 || own.after != 1) continue;
    const auto tail = std::ranges::lower_bound(tails, twin(index), {}, twin);
    if (tail != tails.begin()) previous[index] = *std::prev(tail);
    if (tail == tails.end()) {
      tails.push_back(index);
    } else {
      *tail = index;
    }
  }
  std::vector<std::pair<size_t, size_t>> anchors(tails.size());
  for (size_t left = tails.size(), index = tails.empty() ? 0 : tails.back(); left > 0; index = previous[index])
    anchors[--left] = {index, twin(index)};
  return anchors;
}

void MatchRuns(Rows before, Rows after, int depth, Matches& matches) {
  const auto flow = &OutlineRow::flow;
  const auto head = static_cast<size_t>(std::ranges::mismatch(before, after, {}, flow, flow).in1 - before.begin());
  for (size_t index = 0; index < head; ++index) matches.emplace_back(before[index], after[index]);
  size_t tail = 0;
  while (head + tail < std::min(before.size(), after.size()) &&
         before.rbegin()[static_cast<ptrdiff_t>(tail)]->flow == after.rbegin()[static_cast<ptrdiff_t>(tail)]->flow)
    ++tail;
  const Rows own = before.subspan(head, before.size() - head - tail);
  const Rows other = after.subspan(head, after.size() - head - tail);
  if (own.size() * other.size() <= kMostCells) {
    MatchExactly(own, other, matches);
  } else {
    std::vector<std::pair<size_t, size_t>> cuts = depth < kDeepestCut ? Anchors(own, other) : decltype(cuts)();
    if (cuts.empty()) cuts.emplace_back(own.size() / 2, other.size() / 2);
    cuts.emplace_back(own.size(), other.size());
    for (std::pair<size_t, size_t> from = {0, 0}; const auto& to : cuts) {
      MatchRuns(own.subspan(from.first, to.first - from.first), other.subspan(from.second, to.second - from.second),
                depth + 1, matches);
      from = to;
    }
  }
  for (; tail > 0; --tail) matches.emplace_back(before[before.size() - tail], after[after.size() - tail]);
}

}  // namespace

Matches Match(Rows before, Rows after) {
  Matches matches;
  MatchRuns(before, after, 0, matches);
  return matches;
}

}  // namespace wavecnt::inline reports
