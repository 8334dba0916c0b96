#include "verifier/races/confirmation.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <deque>

#include "support/random.h"
#include "verifier/races/polls.h"
#include "verifier/races/search_limits.h"

namespace wavecnt::inline verifier {
namespace {

// The later access, the earlier, and where a wait would order them.
using RaceKey = std::tuple<uint32_t, uint32_t, uint32_t>;

template <typename Key, typename Value>
std::vector<std::pair<Key, Value>> InOrder(absl::flat_hash_map<Key, Value> map) {
  std::vector<std::pair<const Key, Value>*> entries;
  entries.reserve(map.size());
  for (auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, [](const auto* a, const auto* b) { return a->first < b->first; });
  std::vector<std::pair<Key, Value>> ordered;
  ordered.reserve(entries.size());
  for (auto* entry : entries) ordered.emplace_back(entry->first, std::move(entry->second));
  return ordered;
}

class Confirmer final : public WorkgroupRun {
 public:
  Confirmer(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice)
      : WorkgroupRun(subject, dispatch, slice), waves_(dispatch.waves()), polls_(FindPolls(subject, loops_)) {
    for (const Block& block : subject.function().blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        for (const Operand& operand : program_.op(at).operands)
          read_registers_.Add(operand.written ? RegisterRange() : operand.registers);
      }
    }
  }

  // It then passes over any other pair. With `is_one_race_enough`, also over those that it has shown to race.
  Confirmer&& Only(const std::set<AccessPair>& pairs, bool is_one_race_enough) && {
    sought_.emplace(pairs.begin(), pairs.end());
    is_one_race_enough_ = is_one_race_enough;
    return std::move(*this);
  }

  // The path that has had the fewest like it goes first, so that no loop keeps the rest of the kernel from being run.
  Confirmation Run(bool must_be_exhaustive) && {
    WorkgroupState start = Start();
    start.signals.resize(waves_ * (waves_ + 2 * kBarrierCount + 1), kNowhere);
    Follow(std::move(start));
    while (!waiting_.empty() && !IsSpent() && (is_exhaustive_ || !must_be_exhaustive) &&
           !(sought_ && sought_->empty())) {
      const WorkgroupState fork = std::move(waiting_.extract(waiting_.begin()).mapped());
      const uint32_t block = fork.Fork();
      if (polls_.may_wait[block] && slice_[block].branches) {
        is_exhaustive_ = false;
        result_.poll = subject_.function().blocks[block].end - 1;
        continue;
      }
      for (size_t edge = 0; edge < subject_.function().blocks[block].successors.size(); ++edge) {
        WorkgroupState path = fork;
        if (SkipsOnGuess(fork, edge)) {
          is_exhaustive_ = false;
        } else if (TakeEdge(path, edge)) {
          Follow(std::move(path));
        }
      }
    }
    // That two accesses did no harm on some paths says nothing of the others.
    for (const auto& [pair, is_harmless] : harmless_) {
      if (is_harmless && is_exhaustive_ && !IsSpent()) result_.harmless.insert(pair);
    }
    for (auto& [key, race] : InOrder(std::move(races_))) result_.races.push_back(std::move(race));
    result_.exempted = {exempted_.begin(), exempted_.end()};
    return std::move(result_);
  }

 private:
  struct Signalled {
    uint32_t at;
    uint32_t steps;
    Issued issued;
  };
  struct Detail {
    uint32_t steps;
    uint32_t iteration;
    uint32_t last_barrier;
    uint32_t data;
    uint32_t route;
  };
  // A block that a wave has entered.
  struct Stage {
    uint32_t block;
    uint32_t previous;
  };
  struct Visits {
    int all = 0;
    absl::flat_hash_map<uint64_t, int> by_state;
  };
  using Reading = std::pair<size_t, uint32_t>;  // A wave, and its stage.
  // A race, unless its read turns out to be idle.
  struct Candidate {
    Race race;
    uint32_t read;  // Its detail; kNowhere if neither reads.
  };

  // A path's signals: the latest of each wave that each wave knows of; those that each barrier has had, and has
  // released; and last the barrier that each wave has passed.
  size_t Seen(size_t wave, size_t of) const { return wave * waves_ + of; }
  size_t Arrived(size_t barrier, size_t wave) const { return (waves_ + barrier) * waves_ + wave; }
  size_t Released(size_t barrier, size_t wave) const { return Arrived(kBarrierCount + barrier, wave); }
  size_t LastBarrier(size_t wave) const { return Arrived(2 * kBarrierCount, wave); }

  // Whether this edge skips code for lack of lanes, where only a guess says that EXEC can be empty. Such an edge is
  // not taken, unless it is the way out of a loop.
  bool SkipsOnGuess(const WorkgroupState& path, size_t edge) const {
    const Wave& wave = path.waves[path.Leader()].wave;
    const Block& block = BlockOf(wave);
    const Operation& branch = program_.op(block.end - 1);
    if (branch.condition != (block.successors[edge].taken ? Condition::kExecZero : Condition::kExecSet)) return false;
    const uint32_t next = block.successors[edge].block;
    const uint32_t loop = LoopOf(wave.block);
    const bool stays = loop == kNowhere || LoopOf(next) == loop || loops_.enclosing[next] == loop;
    const Word test = executor_.Taken(wave, branch).test;
    return stays && values_.IsGuess(test) && !path.decisions.Decide(values_, test);
  }

  // Which values are still to be chosen. A path that has set a trip count to 0 cannot stand for one that has not.
  uint64_t OpenValuesOf(const WorkgroupState& path) {
    const Wave& wave = path.waves[path.Leader()].wave;
    uint64_t hash = 0;
    for (const LiveCell cell : slice_.LiveAt(wave.block, wave.step)) {
      const Word word = wave.cells[cell.index];
      if (!word.is_number() && values_.IsUniform(word)) hash = Mix(hash + cell.index);
    }
    return hash;
  }

  void Follow(WorkgroupState path) {
    const bool goes_on = Advance(path);
    KeepCandidates(path);
    if (!goes_on) return;
    path.ordering.Tidy();
    work_ += static_cast<int64_t>(path.ordering.size() + waves_ * slice_.cells().size() / 4 + path.witness.size());
    Visits& visits = visits_[path.Where()];
    // To mistake one state for another here can only end the search sooner.
    const uint64_t state = Mix(Mix(path.Addressing(values_, slice_)) + OpenValuesOf(path)) + path.ordering.Hash(true);
    if (++visits.by_state[state] > SearchLimits::kVisitsOfState || ++visits.all > SearchLimits::kVisitsOfPosition) {
      is_exhaustive_ = false;
      return;
    }
    const uint32_t block = path.Fork();
    waiting_.emplace(std::pair(visits.all, block), std::move(path));
  }

  bool IsDisputed(const Decision& decision) const {
    return values_.IsGuess(decision.test) && std::ranges::any_of(InputsOf(values_, {&decision, 1}), [&](Word input) {
             return values_[input].source == Source::kDisputed;
           });
  }

  // A loop is left once every lane has found what it looks for. The solver seldom hits on masks that are so full.
  bool FindInputs(const Decisions& decisions, const Decision& latest, Witness& witness) {
    if (Satisfy(values_, decisions.all(), witness, work_)) return true;
    if (!values_.IsGuess(latest.test)) return false;
    Witness full = witness;
    for (const Word input : InputsOf(values_, {&latest, 1})) {
      if (values_[input].source == Source::kLanes) full.try_emplace(input.bits, values_[input].bits.most());
    }
    if (!Satisfy(values_, decisions.all(), full, work_)) return false;
    witness = std::move(full);
    return true;
  }

  bool Assume(WorkgroupState& path, Decision decision) override {
    Decisions decisions = path.decisions;
    decisions.Add(values_, decision);
    if (IsDisputed(decision) || !FindInputs(decisions, decision, path.witness)) {
      is_exhaustive_ = false;
      return false;
    }
    path.decisions = std::move(decisions);
    return true;
  }

  Skipping SkippingOf(WorkgroupState& path, Word test) override {
    const Skipping known = WorkgroupRun::SkippingOf(path, test);
    if (known != Skipping::kMaybe) return known;
    is_exhaustive_ = false;
    if (Assume(path, {test, false})) return Skipping::kNo;
    Assume(path, {test, true});
    return Skipping::kYes;
  }

  void OnAccess(WorkgroupState& path, size_t wave, const Step& step, size_t part, Touch* touch) override {
    is_exhaustive_ = is_exhaustive_ && touch != nullptr;
    if (touch == nullptr) return;
    const RunningWave& running = path.waves[wave];
    if (step.watch == Watch::kData)
      data_.push_back(DataOf(executor_, footprints_, running.wave, program_.op(step.at), part));
    touch->detail = static_cast<uint32_t>(details_.size());
    details_.push_back({running.steps, IterationOf(running), path.signals[LastBarrier(wave)],
                        step.watch == Watch::kData ? static_cast<uint32_t>(data_.size() - 1) : 0, running.route});
  }

  Likeness Compare(const Touch& a, const Touch& b) {
    constexpr int64_t kCost = 200;
    if (a.use != AccessKind::kWrite || b.use != AccessKind::kWrite) return Likeness::kDifferent;
    const StoredData& first = data_[details_[a.detail].data];
    const StoredData& second = data_[details_[b.detail].data];
    if (first.dwords[0] == values_.unknown() || first.lanes.bytes == 0) return Likeness::kNotKnown;
    work_ += kCost;
    return CompareData(values_, first, second);
  }

  void OnConflict(const WorkgroupState& path, const Touch& earlier, size_t owner, const Touch& later,
                  size_t wave) override {
    if (sought_ && !sought_->contains(AccessPair(std::minmax(earlier.at, later.at)))) return;
    const ByteRange bytes = footprints_.Overlap(earlier.bytes, later.bytes, true);
    const auto is_certain = [](const Touch& touch) { return touch.bytes.certain == touch.bytes.possible; };
    // Nothing is known of the data, or of the use, of the accesses that the earlier one has replaced.
    if (!is_certain(earlier) || !is_certain(later) || earlier.is_repeated || earlier.stands_for_more)
      harmless_[std::minmax(earlier.at, later.at)] = false;
    if (bytes.empty()) return;
    const auto side = [&](const Touch& touch, size_t of) {
      return RaceSide{touch.at, of, details_[touch.detail].iteration, touch.use, touch.is_direct};
    };
    Race race = {side(earlier, owner), side(later, wave), bytes, details_[later.detail].last_barrier};
    const uint32_t seen = path.signals[Seen(wave, owner)];
    if (owner == wave || (seen != kNowhere && signals_[seen].steps > details_[earlier.detail].steps)) {
      race.wait_at = owner == wave ? later.at : signals_[seen].at;
      race.counter = subject_.queues()[kAccessEvents[earlier.queue]].counter;
      race.limit = path.ordering.Younger(earlier, owner == wave ? path.ordering.issued(wave) : signals_[seen].issued);
    } else if (details_[earlier.detail].steps > details_[later.detail].steps) {
      // Its wave had only been run further.
      std::swap(race.earlier, race.later);
      race.last_barrier = details_[earlier.detail].last_barrier;
    }
    const RaceKey key(race.later.at, race.earlier.at, race.wait_at);
    const auto known = races_.find(key);
    if (known != races_.end() && known->second.limit <= race.limit) return;
    const bool reads_first = earlier.use == AccessKind::kRead;
    const bool reads = reads_first || later.use == AccessKind::kRead;
    const Touch& read = reads_first ? earlier : later;
    const Touch& write = reads_first ? later : earlier;
    const Meeting meeting = {
        .data = Compare(earlier, later),
        .is_one_instruction = earlier.at == later.at,
        .are_direct_loads_with_no_barrier = earlier.is_direct && later.is_direct && race.wait_at == kNowhere,
        .is_read_and_swap = reads && owner != wave && write.use == AccessKind::kCompareAndSwap &&
                            polls_.reads_before_swaps.contains(read.at),
        .has_poll = owner != wave && (polls_.reads.contains(earlier.at) || polls_.reads.contains(later.at)),
        .reader_has_stored_copy =
            reads && owner != wave && HasWrittenToo(path, read, reads_first ? owner : wave, write, bytes)};
    if (IsExempt(race, meeting)) return;
    const Candidate candidate = {race, reads ? read.detail : kNowhere};
    const Reading reading = reads ? Reading(reads_first ? owner : wave, details_[candidate.read].route) : Reading();
    const auto [kept, is_new] = candidates_.try_emplace({key, reading}, candidate);
    if (race.limit < kept->second.race.limit) kept->second = candidate;
  }

  // Waves that each store a copy of the same values may each read them back at once.
  bool HasWrittenToo(const WorkgroupState& path, const Touch& read, size_t reader, const Touch& write,
                     ByteRange bytes) {
    return std::ranges::any_of(path.ordering.writes(reader), [&](const Touch& own) {
      const ByteRange common = own.at == write.at ? footprints_.Overlap(own.bytes, read.bytes, true) : ByteRange();
      return common.begin <= bytes.begin && bytes.end <= common.end && !own.is_direct && own.bytes == write.bytes &&
             details_[own.detail].iteration == details_[write.detail].iteration &&
             details_[own.detail].steps < details_[read.detail].steps && MayStoreCopies(Compare(own, write), true);
    });
  }

  bool IsExempt(const Race& race, const Meeting& meeting) {
    const Exemption* exemption = ExemptionFor(meeting);
    const AccessPair pair = std::minmax(race.earlier.at, race.later.at);
    if (exemption == nullptr) return false;
    const bool is_fact = exemption->is_fact != nullptr && exemption->is_fact(meeting);
    bool& is_harmless = harmless_.try_emplace(pair, true).first->second;
    is_harmless = is_harmless && is_fact;
    const Exemption*& kept = exempted_.try_emplace(pair, exemption).first->second;
    if (!is_fact) kept = exemption;
    return true;
  }

  bool IsIdle(const WorkgroupState& path, const Candidate& candidate,
              absl::flat_hash_map<uint32_t, Usage>& usage_by_read) {
    if (candidate.read == kNowhere) return false;
    const RaceSide& read =
        candidate.race.earlier.use == AccessKind::kRead ? candidate.race.earlier : candidate.race.later;
    // Registers that nothing ever reads are no pipeline's, and what such a read is for is not guessed.
    if (!read_registers_.HasAny(program_.op(read.at).Find(Role::kDestination))) return false;
    const auto [usage, is_new] = usage_by_read.try_emplace(candidate.read);
    if (is_new)
      usage->second = UsageAlong(read.at, RouteBetween(details_[candidate.read].route, path.waves[read.wave].route));
    return IsExempt(candidate.race, {.usage = usage->second});
  }

  // Most waves and paths take the same few routes.
  Usage UsageAlong(uint32_t read, std::vector<uint32_t> route) {
    const auto [found, is_new] = usages_.try_emplace({read, std::move(route)});
    if (is_new) found->second = UsageOfResult(slice_, read, found->first.second, block_usages_, work_);
    return found->second;
  }

  // The blocks of two stages of one wave, and those between them.
  std::vector<uint32_t> RouteBetween(uint32_t first, uint32_t last) const {
    std::vector<uint32_t> route;
    for (uint32_t stage = last; stage != stages_[first].previous; stage = stages_[stage].previous)
      route.push_back(stages_[stage].block);
    std::ranges::reverse(route);
    return route;
  }

  // Once every wave has gone as far as it can, so that most is known of where each has been.
  void KeepCandidates(const WorkgroupState& path) {
    absl::flat_hash_map<uint32_t, Usage> usage_by_read;
    if (candidates_.empty()) return;
    auto candidates = InOrder(std::exchange(candidates_, {}));
    std::erase_if(candidates, [&](const auto& candidate) { return IsIdle(path, candidate.second, usage_by_read); });
    if (candidates.empty()) return;
    Witness witness = path.witness;
    Polish(values_, path.decisions.all(), witness);
    decltype(Race::arguments) arguments;
    for (const Word input : InputsOf(values_, path.decisions.all())) {
      if (values_[input].source == Source::kArgument)
        arguments.emplace_back(dispatch_.ArgumentName(values_[input].argument_offset()),
                               static_cast<int32_t>(witness[input.bits]));
    }
    for (auto& [key, candidate] : candidates) {
      const AccessPair pair = std::minmax(candidate.race.earlier.at, candidate.race.later.at);
      harmless_[pair] = false;
      if (sought_ && is_one_race_enough_) sought_->erase(pair);
      const auto [kept, is_new] = races_.try_emplace(key.first, candidate.race);
      if (!is_new && candidate.race.limit >= kept->second.limit) continue;
      kept->second = candidate.race;
      kept->second.arguments = arguments;
    }
  }

  void OnEnter(RunningWave& running) override {
    stages_.push_back({running.wave.block, running.route});
    running.route = static_cast<uint32_t>(stages_.size() - 1);
  }

  void OnGuess(uint32_t /*at*/) override { is_exhaustive_ = false; }
  void OnLost(const WorkgroupState& /*path*/, uint32_t /*at*/) override { is_exhaustive_ = false; }
  void OnLooseBarrier(uint32_t /*at*/) override { is_exhaustive_ = false; }

  void OnMismatch(const WorkgroupState& path, size_t wave, uint32_t at, uint32_t signal, Mismatch mismatch) override {
    if (!path.waves[wave].doubted_until) result_.mismatches.try_emplace(at, ShownMismatch{mismatch, wave, signal});
  }

  void OnSignal(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier) override {
    path.signals[Arrived(barrier, wave)] = static_cast<uint32_t>(signals_.size());
    signals_.push_back({at, path.waves[wave].steps, path.ordering.issued(wave)});
  }

  void OnRelease(WorkgroupState& path, size_t barrier) override {
    for (size_t wave = 0; wave < waves_; ++wave)
      path.signals[Released(barrier, wave)] = path.signals[Arrived(barrier, wave)];
  }

  void OnPass(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier) override {
    path.signals[LastBarrier(wave)] = at;
    for (size_t other = 0; other < waves_; ++other) {
      const uint32_t signal = path.signals[Released(barrier, other)];
      uint32_t& seen = path.signals[Seen(wave, other)];
      if (signal != kNowhere && (seen == kNowhere || signal > seen)) seen = signal;
    }
  }

  size_t waves_;
  std::optional<absl::flat_hash_set<AccessPair>> sought_;
  bool is_one_race_enough_ = false;
  Cells read_registers_;
  Polls polls_;
  std::vector<Signalled> signals_;
  std::vector<Detail> details_;
  std::vector<Stage> stages_ = {{0, kNowhere}};
  absl::flat_hash_map<std::pair<RaceKey, Reading>, Candidate> candidates_;
  absl::flat_hash_map<AccessPair, const Exemption*> exempted_;
  absl::flat_hash_map<AccessPair, bool> harmless_;  // False if that was ever in doubt.
  absl::flat_hash_map<std::pair<uint32_t, std::vector<uint32_t>>, Usage> usages_;
  BlockUsages block_usages_;
  bool is_exhaustive_ = true;
  std::deque<StoredData> data_{1};
  absl::flat_hash_map<Position, Visits> visits_;
  std::multimap<std::pair<int, uint32_t>, WorkgroupState> waiting_;
  absl::flat_hash_map<RaceKey, Race> races_;
  Confirmation result_;
};

// With the data of the stores that meet one another.
LaneSlice& SliceFor(const RaceSubject& subject, const std::set<AccessPair>& suspects) {
  std::set<uint32_t> stores;
  for (const auto& [first, second] : suspects) {
    const auto writes = [&](uint32_t at) { return TouchOf(subject.program().op(at), at).use == AccessKind::kWrite; };
    if (writes(first) && writes(second)) stores.insert({first, second});
  }
  return subject.Slice(stores);
}

}  // namespace

Confirmation Confirm(const RaceSubject& subject, const Dispatch& dispatch, const std::set<AccessPair>& suspects) {
  return Confirmer(subject, dispatch, SliceFor(subject, suspects)).Run(false);
}

std::vector<Race> RacesOf(const RaceSubject& subject, const Dispatch& dispatch, const std::set<AccessPair>& pairs) {
  return Confirmer(subject, dispatch, SliceFor(subject, pairs)).Only(pairs, false).Run(false).races;
}

std::set<AccessPair> RacingAmong(const RaceSubject& subject, const Dispatch& dispatch,
                                 const std::set<AccessPair>& suspects, const std::set<AccessPair>& pairs) {
  std::set<AccessPair> racing;
  if (pairs.empty()) return racing;
  const Confirmation shown = Confirmer(subject, dispatch, SliceFor(subject, suspects)).Only(pairs, true).Run(false);
  for (const Race& race : shown.races) racing.insert(std::minmax(race.earlier.at, race.later.at));
  return racing;
}

bool AreHarmless(const RaceSubject& subject, const Dispatch& dispatch, const std::set<AccessPair>& pairs) {
  return std::ranges::includes(Confirmer(subject, dispatch, SliceFor(subject, pairs)).Run(true).harmless, pairs);
}

}  // namespace wavecnt::inline verifier
