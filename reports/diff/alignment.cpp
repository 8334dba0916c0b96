#include "reports/diff/alignment.h"

#include <algorithm>
#include <deque>
#include <set>

#include "reports/diff/matching.h"

namespace wavecnt::inline reports {
namespace {

// In rows. Padding that is alike and further apart is taken for one removed and another added.
constexpr size_t kFurthestMove = 24;

std::vector<const OutlineRow*> Select(std::span<const OutlineRow> rows, bool is_padding) {
  std::vector<const OutlineRow*> selected;
  for (const OutlineRow& row : rows) {
    if ((row.padding != Padding::kNone) == is_padding) selected.push_back(&row);
  }
  return selected;
}

RowPair RowsOf(const Outline& before, const Outline& after, const Matches::value_type& match) {
  return {static_cast<uint32_t>(match.first - before.data()), static_cast<uint32_t>(match.second - after.data())};
}

}  // namespace

Alignment::Alignment(const Outline& before, const Outline& after) {
  RowPair begin = {0, 0};
  for (const auto& match : Match(Select(before, false), Select(after, false))) {
    const RowPair end = RowsOf(before, after, match);
    AddGap(before, after, begin, end);
    pairs_.push_back(end);
    begin = {end.before + 1, end.after + 1};
  }
  AddGap(before, after, begin, {static_cast<uint32_t>(before.size()), static_cast<uint32_t>(after.size())});
  for (const RowPair pair : pairs_) {
    if (pair.before == kNowhere || pair.after == kNowhere) continue;
    instructions_[before[pair.before].instruction] = after[pair.after].instruction;
    if (before[pair.before].flow != after[pair.after].flow) continue;
    in_place_.insert(before[pair.before].instruction);
    in_place_after_.insert(after[pair.after].instruction);
  }
  PairLoops(before, after);
  PairMoved(before, after);
}

void Alignment::AddGap(const Outline& before, const Outline& after, RowPair begin, RowPair end) {
  const auto add_alone = [&](RowPair until) {
    while (begin.before < until.before) pairs_.push_back({begin.before++, kNowhere});
    while (begin.after < until.after) pairs_.push_back({kNowhere, begin.after++});
  };
  for (const auto& match : Match(Select(std::span(before).subspan(begin.before, end.before - begin.before), true),
                                 Select(std::span(after).subspan(begin.after, end.after - begin.after), true))) {
    add_alone(RowsOf(before, after, match));
    pairs_.push_back({begin.before++, begin.after++});
  }
  add_alone(end);
}

// An instruction that a scheduler has moved keeps its flow. Padding is paired only with its like nearby.
void Alignment::PairMoved(const Outline& before, const Outline& after) {
  std::map<uint64_t, std::deque<size_t>> added;
  const auto key = [](const OutlineRow& row) { return row.padding == Padding::kNone ? row.flow : row.shape; };
  for (size_t index = 0; index < pairs_.size(); ++index) {
    if (pairs_[index].before == kNowhere) added[key(after[pairs_[index].after])].push_back(index);
  }
  std::map<size_t, PaddingChange> changes;
  std::set<size_t> taken;
  for (size_t index = 0; index < pairs_.size(); ++index) {
    PaddingChange change = {pairs_[index]};
    if (change.before == kNowhere) continue;
    const OutlineRow& row = before[change.before];
    if (change.after == kNowhere) {
      std::deque<size_t>& likes = added[key(row)];
      const size_t reach = row.padding == Padding::kNone ? pairs_.size() : kFurthestMove;
      while (!likes.empty() && likes.front() + reach < index) likes.pop_front();
      change.has_moved = !likes.empty() && likes.front() <= index + reach;
      if (change.has_moved) {
        change.after = pairs_[likes.front()].after;
        instructions_[row.instruction] = after[change.after].instruction;
        taken.insert(likes.front());
        likes.pop_front();
      }
    } else if (row.shape == after[change.after].shape) {
      change.has_moved = row.depth != after[change.after].depth;
      if (!change.has_moved) continue;
    }
    if (row.padding != Padding::kNone) changes[index] = change;
  }
  for (size_t index = 0; index < pairs_.size(); ++index) {
    const RowPair pair = pairs_[index];
    if (pair.before == kNowhere && after[pair.after].padding != Padding::kNone && !taken.contains(index))
      changes[index] = {pair};
  }
  for (const auto& [index, change] : changes) changes_.push_back(change);
}

// A loop has become the one that most of its instructions are in.
void Alignment::PairLoops(const Outline& before, const Outline& after) {
  std::map<std::pair<uint32_t, uint32_t>, int> votes;
  for (const RowPair pair : pairs_) {
    if (pair.before != kNowhere && pair.after != kNowhere && before[pair.before].loop != kNowhere &&
        after[pair.after].loop != kNowhere)
      ++votes[{before[pair.before].loop, after[pair.after].loop}];
  }
  std::vector<std::pair<std::pair<uint32_t, uint32_t>, int>> ranked(votes.begin(), votes.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  std::set<uint32_t> taken;
  for (const auto& [loops, count] : ranked) {
    if (!loops_.contains(loops.first) && taken.insert(loops.second).second) loops_.insert(loops);
  }
}

}  // namespace wavecnt::inline reports
