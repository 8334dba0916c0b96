#include "analysis/feasible_paths.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/claims.h"
#include "analysis/graph.h"
#include "analysis/wave_ways.h"

namespace wavecnt::inline analysis {
namespace {

// Of a block. Its loop may add as many again. A persistent GEMM needs this many to remember which copy of its loop a
// wave runs, beside the stage of its pipeline and the size of K.
constexpr size_t kMostCopies = 64;
constexpr size_t kBlockBudget = 400'000;
constexpr size_t kLiveSubjectsPerBlock = 64;  // On average.
constexpr size_t kMostPieces = 64;
constexpr uint32_t kKindOfWave = UINT32_MAX;  // A subject whose pieces are the kinds of wave_ways.h.

// The claims about a value cut its range into pieces. A set of pieces is a bit for each.
struct Subject {
  uint32_t home = kNowhere;
  std::vector<uint32_t> cuts = {0};
  std::vector<uint32_t> testers;  // Blocks.
  bool is_given = false;          // Something other than a branch says what it is.

  uint64_t PiecesOf(const Claim& claim) const {
    uint64_t pieces = 0;
    for (size_t piece = 0; piece < cuts.size(); ++piece) {
      if (claim.span.Contains(cuts[piece])) pieces |= uint64_t{1} << piece;
    }
    return pieces;
  }
};

// The pieces that each value may be in, in the order of the values. One that is left out may be in any.
using ValuePieces = std::pair<uint32_t, uint64_t>;
using Knowledge = std::vector<ValuePieces>;

// `otherwise` is what it starts as, if nothing is known of the value.
uint64_t& PiecesIn(Knowledge& known, uint32_t value, uint64_t otherwise) {
  const auto place = std::ranges::lower_bound(known, value, {}, &ValuePieces::first);
  return (place != known.end() && place->first == value ? place : known.emplace(place, value, otherwise))->second;
}

bool Implies(const Knowledge& known, const Knowledge& weaker) {
  return std::ranges::all_of(weaker, [&](const ValuePieces& fact) {
    const auto own = std::ranges::lower_bound(known, fact.first, {}, &ValuePieces::first);
    return own != known.end() && own->first == fact.first && (own->second & ~fact.second) == 0;
  });
}

class Splitter {
 public:
  Splitter(const Function& function, std::vector<BlockClaims> claims, std::vector<std::optional<WaveWays>> wave_ways)
      : blocks_(function.blocks),
        claims_(std::move(claims)),
        wave_ways_(std::move(wave_ways)),
        most_copies_(std::clamp<size_t>(kBlockBudget / blocks_.size(), 2, kMostCopies)),
        live_(blocks_.size()),
        copies_(blocks_.size()) {}

  std::optional<std::vector<Block>> Run() {
    FindSubjects();
    FindLiveness();
    Arrive(kNowhere, {0, false}, {}, {});
    while (!arrivals_.empty()) {
      auto next = arrivals_.extract(arrivals_.begin());
      Admit(next.key(), next.mapped());
    }
    if (!dropped_ || split_.empty()) return std::nullopt;
    return InReversePostOrder(std::move(split_));
  }

 private:
  struct Arrival {
    uint32_t from;  // A copy.
    bool taken;
    Knowledge known;
  };

  void FindSubjects() {
    const auto add = [&](const Claim& claim) -> Subject& {
      Subject& subject = subjects_[claim.subject()];
      subject.home = claim.home;
      subject.cuts.insert(subject.cuts.end(), {claim.span.first, claim.span.last + 1});
      return subject;
    };
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      const BlockClaims& claims = claims_[block];
      if (claims.when_taken) add(*claims.when_taken).testers.push_back(block);
      for (const Claim& claim : claims.assumed) add(claim).is_given = true;
      for (const std::vector<Claim>& along : claims.along_edge) {
        for (const Claim& claim : along) add(claim).is_given = true;
      }
    }
    for (auto& [value, subject] : subjects_) {
      std::ranges::sort(subject.cuts);
      subject.cuts.erase(std::ranges::unique(subject.cuts).begin(), subject.cuts.end());
    }
    std::erase_if(subjects_, [](const auto& entry) {
      const Subject& subject = entry.second;
      return subject.cuts.size() > kMostPieces || subject.testers.size() < (subject.is_given ? 1U : 2U);
    });
    for (uint32_t block = 0; block < wave_ways_.size(); ++block) {
      if (wave_ways_[block]) subjects_[kKindOfWave].testers.push_back(block);
    }
  }

  // Backwards from each test to the value's home, nearest first.
  void FindLiveness() {
    const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks_);
    size_t steps = 0;
    for (const auto& [value, subject] : subjects_) {
      if (steps > kLiveSubjectsPerBlock * blocks_.size()) return;
      std::vector<std::pair<uint32_t, uint32_t>> queue;
      queue.reserve(subject.testers.size());
      for (const uint32_t block : subject.testers) queue.emplace_back(block, 0);
      for (size_t index = 0; index < queue.size(); ++index) {
        const auto [block, distance] = queue[index];
        if (!live_[block].try_emplace(value, distance).second) continue;
        ++steps;
        if (block == subject.home) continue;
        for (const uint32_t before : predecessors[block]) queue.emplace_back(before, distance + 1);
      }
    }
  }

  // Returns whether the claim can hold.
  bool Learn(const Claim& claim, Knowledge& known) const {
    const auto subject = subjects_.find(claim.subject());
    if (subject == subjects_.end()) return true;
    uint64_t& pieces = PiecesIn(known, claim.subject(), UINT64_MAX);
    pieces &= subject->second.PiecesOf(claim);
    return pieces != 0;
  }

  // Returns whether some wave can leave the block that way.
  bool LearnOfWave(uint32_t block, bool taken, Knowledge& known) const {
    const std::optional<WaveWays> ways = wave_ways_.empty() ? std::nullopt : wave_ways_[block];
    if (!ways) return true;
    const uint64_t every_kind = (*ways)[0] | (*ways)[1];
    const uint64_t going = (*ways)[taken ? 1 : 0];
    return going == every_kind || (PiecesIn(known, kKindOfWave, every_kind) &= going) != 0;
  }

  void Arrive(uint32_t from, Edge edge, Knowledge known, const std::vector<Claim>& constants) {
    std::erase_if(known, [&](const auto& fact) { return subjects_.at(fact.first).home == edge.block; });
    const auto learn = [&](const Claim& claim) { return Learn(claim, known); };
    if (!std::ranges::all_of(constants, learn) || !std::ranges::all_of(claims_[edge.block].assumed, learn)) {
      dropped_ = true;
      return;
    }
    std::erase_if(known, [&](const auto& fact) { return !live_[edge.block].contains(fact.first); });
    arrivals_[edge.block].push_back({from, edge.taken, std::move(known)});
  }

  void ForgetUntilFew(uint32_t block, std::vector<Arrival>& arrivals) const {
    while (arrivals.size() > most_copies_) {
      std::set<Knowledge> distinct;
      for (size_t index = 0; index < arrivals.size() && distinct.size() <= most_copies_; ++index)
        distinct.insert(arrivals[index].known);
      if (distinct.size() <= most_copies_) return;
      std::pair<uint32_t, uint32_t> furthest;
      for (const Arrival& arrival : arrivals) {
        for (const auto& [value, pieces] : arrival.known)
          furthest = std::max(furthest, {live_[block].at(value), value});
      }
      for (Arrival& arrival : arrivals)
        std::erase_if(arrival.known, [&](const ValuePieces& fact) { return fact.first == furthest.second; });
    }
  }

  void Admit(uint32_t block, std::vector<Arrival>& arrivals) {
    ForgetUntilFew(block, arrivals);
    std::map<Knowledge, uint32_t>& copies = copies_[block];
    for (Arrival& arrival : arrivals) {
      if (!copies.contains(arrival.known) && copies.size() >= 2 * most_copies_) {
        const auto weaker = std::find_if(copies.rbegin(), copies.rend(),
                                         [&](const auto& copy) { return Implies(arrival.known, copy.first); });
        arrival.known = weaker == copies.rend() ? Knowledge() : weaker->first;
      }
      const auto [copy, is_new] = copies.try_emplace(arrival.known, static_cast<uint32_t>(split_.size()));
      if (is_new) split_.push_back({blocks_[block].begin, blocks_[block].end, {}});
      if (arrival.from != kNowhere) split_[arrival.from].successors.push_back({copy->second, arrival.taken});
      if (is_new) Leave(block, copy->second, arrival.known);
    }
  }

  void Leave(uint32_t block, uint32_t copy, const Knowledge& known) {
    const BlockClaims& claims = claims_[block];
    for (size_t index = 0; index < blocks_[block].successors.size(); ++index) {
      const Edge edge = blocks_[block].successors[index];
      Knowledge along = known;
      std::optional<Claim> outcome = claims.when_taken;
      if (outcome && !edge.taken) outcome->span = outcome->span.Opposite();
      if (claims.is_taken.value_or(edge.taken) != edge.taken || (outcome && !Learn(*outcome, along)) ||
          !LearnOfWave(block, edge.taken, along)) {
        dropped_ = true;
      } else {
        Arrive(copy, edge, std::move(along),
               index < claims.along_edge.size() ? claims.along_edge[index] : std::vector<Claim>());
      }
    }
  }

  const std::vector<Block>& blocks_;
  std::vector<BlockClaims> claims_;
  std::vector<std::optional<WaveWays>> wave_ways_;
  size_t most_copies_;
  std::map<uint32_t, Subject> subjects_;
  std::vector<std::map<uint32_t, uint32_t>> live_;  // For each block, how many blocks away each value's next test is.
  std::vector<std::map<Knowledge, uint32_t>> copies_;
  std::map<uint32_t, std::vector<Arrival>> arrivals_;
  std::vector<Block> split_;
  bool dropped_ = false;
};

}  // namespace

std::optional<Function> FeasiblePaths(const Program& program, const Function& function) {
  std::vector<BlockClaims> claims = FindClaims(program, function);
  if (claims.empty()) return std::nullopt;
  std::optional<std::vector<Block>> blocks =
      Splitter(function, std::move(claims), FindWaveWays(program, function)).Run();
  if (!blocks) return std::nullopt;
  Function feasible = function;
  feasible.blocks = *std::move(blocks);
  return feasible;
}

}  // namespace wavecnt::inline analysis
