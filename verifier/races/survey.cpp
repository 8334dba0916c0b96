#include "verifier/races/survey.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/graph.h"
#include "kernel/wording.h"
#include "verifier/races/forks.h"
#include "verifier/races/lead_log.h"
#include "verifier/races/workgroup_run.h"

namespace wavecnt::inline verifier {
namespace {

// The blocks that these lead to, themselves included.
template <typename Next>
std::vector<bool> Reached(size_t count, std::vector<uint32_t> work, const Next& for_each_next) {
  std::vector<bool> is_reached(count);
  while (!work.empty()) {
    const uint32_t block = work.back();
    work.pop_back();
    if (block == kNowhere || is_reached[block]) continue;
    is_reached[block] = true;
    for_each_next(block, work);
  }
  return is_reached;
}

std::vector<bool> ReachedFrom(const std::vector<Block>& blocks, std::vector<uint32_t> first) {
  return Reached(blocks.size(), std::move(first), [&](uint32_t block, std::vector<uint32_t>& work) {
    for (const Edge edge : blocks[block].successors) work.push_back(edge.block);
  });
}

std::vector<bool> BlocksThatCanEnd(const std::vector<Block>& blocks) {
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<uint32_t> ends;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    if (blocks[block].successors.empty()) ends.push_back(block);
  }
  return Reached(blocks.size(), std::move(ends), [&](uint32_t block, std::vector<uint32_t>& work) {
    work.insert(work.end(), predecessors[block].begin(), predecessors[block].end());
  });
}

std::set<AccessPair> Sorted(const absl::flat_hash_set<AccessPair>& pairs) {
  std::vector<AccessPair> all(pairs.begin(), pairs.end());
  std::ranges::sort(all);
  return {all.begin(), all.end()};
}

class Surveyor final : public WorkgroupRun {
 public:
  Surveyor(const RaceSubject& subject, const Dispatch& dispatch)
      : WorkgroupRun(subject, dispatch, subject.Slice()),
        blocks_(subject.function().blocks),
        quiet_from_(subject.QuietFrom()),
        is_proof_(dispatch.is_for_proof()),
        lead_log_(dispatch, footprints_, program_.target) {}

  Survey Run() && {
    NoteEndlessLoop();
    Forks forks(values_, slice_, Agreement::kSure, work_);
    const auto follow = [&](WorkgroupState path) {
      while (!IsOver() && Advance(path)) {
        // To merge within a branch on EXEC would lose how its mask was made, so the path goes on to the join.
        if (!is_proof_ || !MayPart(path) || !MeetsNoBarrier(path.Fork())) return Wait(std::move(path), forks);
        if (!Part(path)) return;
      }
    };
    follow(Start());
    while (std::optional<WorkgroupState> fork = IsOver() ? std::nullopt : forks.Next()) {
      if (is_proof_ && MayPart(*fork)) {
        if (Part(*fork)) follow(std::move(*fork));
      } else {
        TakeEachEdge(*std::move(fork), follow);
      }
    }
    if (IsSpent()) {
      survey_.assumptions.Add(assumed::kLimit, "the search came to its limit of work");
      unfinished_.push_back(0);
    }
    if (const uint32_t fact = FactAgainstEveryPath(); fact != kNowhere && is_proof_ && survey_.assumptions.empty()) {
      Note(assumed::kNotFollowed, "the assume=", fact, "rules out every path");
      unfinished_.push_back(0);
    }
    // A wave that never takes the way out of its loop has kept the others from being run.
    if (is_proof_ && survey_.assumptions.empty() && survey_.mismatches.empty() && !HasEachWaveLeft()) {
      survey_.assumptions.Add(assumed::kNotFollowed, "a wave never ends");
      unfinished_.push_back(0);
    }
    CountResolved();
    survey_.suspects = Sorted(suspects_);
    survey_.doubts = Sorted(doubts_);
    survey_.leads = std::move(lead_log_).Take();
    return std::move(survey_);
  }

 private:
  using Status = RunningWave::Status;

  bool IsOver() const { return IsSpent() || (is_proof_ && !survey_.assumptions.empty()); }
  bool IsQuiet(uint32_t block) const { return quiet_from_[block] == blocks_[block].begin; }

  void Note(const AssumptionKind& kind, std::string_view before, uint32_t at, std::string_view after) {
    if (!survey_.assumptions.Has(kind))
      survey_.assumptions.Add(kind, fmt::format("{} at {} {}", before, PlaceName(program_, at), after));
  }

  // Waves take turns only at barriers and forks, so one that never ends could keep the others from being run.
  void NoteEndlessLoop() {
    const std::vector<bool> can_end = BlocksThatCanEnd(blocks_);
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      if (!can_end[block] && !IsQuiet(block))
        Note(assumed::kNotFollowed, "the code", blocks_[block].begin, "never ends");
    }
  }

  void LeaveUnfinished(const WorkgroupState& path) {
    for (const RunningWave& running : path.waves) unfinished_.push_back(running.wave.block);
  }

  void CountResolved() {
    const std::vector<bool> is_unfinished = ReachedFrom(blocks_, unfinished_);
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      for (const Step& step : is_unfinished[block] ? slice_[block].steps : std::span<const Step>())
        unresolved_.insert(step.at);
    }
    survey_.resolved = static_cast<size_t>(
        std::ranges::count_if(subject_.accesses(), [&](uint32_t at) { return !unresolved_.contains(at); }));
  }

  void Wait(WorkgroupState path, Forks& forks) {
    const ForkRoom& room = !survey_.assumptions.empty() ? SearchLimits::kCursory
                           : IsPressed()                ? SearchLimits::kPressed
                                                        : SearchLimits::kAmple;
    if (HasNothingToShow(path) || !forks.Add(path, room)) LeaveUnfinished(path);
  }

  // A search that lacks an address can prove nothing, and where only reads are left it can suspect nothing. That is so
  // of a table that is filled once, and then indexed by data.
  bool HasNothingToShow(const WorkgroupState& path) {
    if (is_proof_ || !survey_.assumptions.Has(assumed::kAddress)) return false;
    if (is_before_write_.empty()) is_before_write_ = subject_.BlocksBeforeWrites();
    const auto leads_to_write = [&](Edge edge) -> bool { return is_before_write_[edge.block]; };
    for (size_t wave = 0; wave < path.waves.size(); ++wave) {
      const RunningWave& running = path.waves[wave];
      if (!path.ordering.writes(wave).empty()) return false;
      if (running.status == Status::kEnded) continue;
      if (running.status != Status::kAtFork || std::ranges::any_of(BlockOf(running.wave).successors, leads_to_write))
        return false;
    }
    return true;
  }

  template <typename Follow>
  void TakeEachEdge(WorkgroupState fork, const Follow& follow) {
    const size_t edges = blocks_[fork.Fork()].successors.size();
    for (size_t edge = 0; edge + 1 < edges; ++edge) {
      if (WorkgroupState path = fork; TakeEdge(path, edge)) follow(std::move(path));
    }
    if (edges > 0 && TakeEdge(fork, edges - 1)) follow(std::move(fork));
  }

  // Whether the waves may be taken to agree on a wave's way from its fork. It is so of a way that is known.
  Agreement AgreementAt(const WorkgroupState& path, size_t wave) const {
    const Wave& own = path.waves[wave].wave;
    if (IsJumpTable(BlockOf(own))) return Agreement::kGuessed;
    const Word test = Takes(own, 0).test;
    return Decide(path, wave, test) ? Agreement::kSure : values_.AgreementOn(test);
  }

  static std::vector<size_t> WavesAtFork(const WorkgroupState& path) {
    std::vector<size_t> waves;
    for (size_t wave = path.Leader(); wave < path.waves.size(); ++wave) {
      if (path.waves[wave].status == Status::kAtFork && path.waves[wave].wave.block == path.Fork())
        waves.push_back(wave);
    }
    return waves;
  }

  // Whether one decision for the whole workgroup will not do. Waves that each test another value of the arguments could
  // be decided one at a time, but that is worth its cost only where a barrier depends on it.
  bool MayPart(const WorkgroupState& path) {
    if (!slice_[path.Fork()].branches) return false;
    if (AgreementAt(path, path.Leader()) != Agreement::kSure) return true;
    const Word test = Takes(path.waves[path.Leader()].wave, 0).test;
    const auto differs = [&](size_t wave) { return Takes(path.waves[wave].wave, 0).test != test; };
    return !path.decisions.Decide(values_, test) && std::ranges::any_of(WavesAtFork(path), differs) &&
           MeetsNoBarrier(path.Fork());
  }

  // Whether no way from the fork to its join has a barrier or an s_setvskip.
  bool MeetsNoBarrier(uint32_t fork) {
    const auto [found, is_new] = meets_no_barrier_.try_emplace(fork, true);
    if (!is_new) return found->second;
    std::vector<uint32_t> arms;
    for (const Edge edge : blocks_[fork].successors) arms.push_back(edge.block);
    absl::flat_hash_set<uint32_t> seen = {slice_[fork].join};
    while (!arms.empty() && found->second) {
      const uint32_t block = arms.back();
      arms.pop_back();
      if (!seen.insert(block).second) continue;
      ++work_;
      found->second = std::ranges::none_of(slice_[block].steps, [&](const Step& step) {
        return IsBarrier(program_.op(step.at)) || step.kind == Step::Kind::kSetVskip;
      });
      for (const Edge edge : blocks_[block].successors) arms.push_back(edge.block);
    }
    return found->second;
  }

  // Takes the waves past a fork at which each may go its own way. False if that cannot be done.
  bool Part(WorkgroupState& path) {
    const uint32_t fork = path.Fork();
    for (const size_t wave : WavesAtFork(path)) {
      if (MeetsNoBarrier(fork)) {
        if (!RunApart(path, wave)) return false;
      } else if (const Agreement agreement = AgreementAt(path, wave);
                 agreement != Agreement::kSure && !GoOn(path, wave)) {
        const bool is_loaded = agreement == Agreement::kLoaded;
        Note(is_loaded ? assumed::kUniformLoad : assumed::kWavesAgree, "the branch", blocks_[fork].end - 1,
             is_loaded ? "decides on a barrier by a loaded value, which is taken to be the same for every wave"
                       : "decides on a barrier, and is taken to go the same way in every wave");
        return false;
      }
    }
    return true;
  }

  // Where one way only ends the wave, the other stands for both: a wave that has ended owes no barrier, and has
  // finished all that it began.
  bool GoOn(WorkgroupState& path, size_t wave) {
    const auto& edges = BlockOf(path.waves[wave].wave).successors;
    if (edges.size() != 2 || subject_.has_named_barriers() || path.barriers.HasSignalled(wave, kWorkgroupBarrier) ||
        (!IsQuiet(edges[0].block) && !IsQuiet(edges[1].block)))
      return false;
    path.waves[wave].may_have_left = true;
    Send(path, wave, IsQuiet(edges[0].block) ? 1 : 0);
    return true;
  }

  // Between two barriers a wave depends on no other. So it takes every way by itself, against the accesses that the
  // others have made, and what it holds where the ways meet stands for all of them.
  bool RunApart(WorkgroupState& path, size_t wave) {
    std::optional<WorkgroupState> joined = Rejoin(path.Detach(wave), 0);
    if (!joined) return false;
    path.Attach(wave, std::move(*joined));
    if (path.waves[wave].wave.block == kNowhere) End(path, wave);
    return true;
  }

  std::optional<WorkgroupState> Rejoin(WorkgroupState start, int depth) {
    const size_t wave = start.Leader();
    const uint32_t branch = blocks_[start.Fork()].end - 1;
    const std::optional<uint32_t> outer_join = std::exchange(start.join, slice_[start.Fork()].join);
    const Agreement choice = AgreementAt(start, wave) == Agreement::kLoaded ? Agreement::kLoaded : Agreement::kGuessed;
    Forks forks(values_, slice_, choice, work_);
    std::vector<WorkgroupState> arrived;
    const auto follow = [&](WorkgroupState path) {
      if (Advance(path)) return Wait(std::move(path), forks);
      if (path.waves[wave].status == Status::kAtJoin) arrived.push_back(std::move(path));
    };
    TakeEachEdge(start, follow);
    while (std::optional<WorkgroupState> fork = IsOver() ? std::nullopt : forks.Next()) {
      const SlicedBlock& inner = slice_[fork->Fork()];
      if (!inner.branches || inner.join == start.join || depth == SearchLimits::kDeepestBranch) {
        TakeEachEdge(*std::move(fork), follow);
      } else if (std::optional<WorkgroupState> joined = Rejoin(std::move(*fork), depth + 1)) {
        follow(std::move(*joined));
      }
    }
    if (IsOver()) return std::nullopt;
    if (arrived.empty()) {
      Note(assumed::kNotFollowed, "the code after the branch", branch, "never ends");
      return std::nullopt;
    }
    WorkgroupState joined = MergedAtJoin(start, std::move(arrived), choice);
    joined.join = outer_join;
    joined.decisions = start.decisions;
    joined.waves[wave].wave.not_empty = start.waves[wave].wave.not_empty;
    joined.waves[wave].status = Status::kRunning;
    return joined;
  }

  WorkgroupState MergedAtJoin(const WorkgroupState& start, std::vector<WorkgroupState> arrived, Agreement choice) {
    const size_t wave = start.Leader();
    const Wide exec = executor_.Exec(start.waves[wave].wave);
    const auto had_no_lanes = [&](const WorkgroupState& path) {
      return path.decisions.Decide(values_, exec.low | exec.high) == false;
    };
    const Condition condition = program_.op(blocks_[start.Fork()].end - 1).condition;
    const bool tests_exec = condition == Condition::kExecZero || condition == Condition::kExecSet;
    if (tests_exec) std::ranges::stable_sort(arrived, {}, had_no_lanes);
    for (WorkgroupState& path : arrived) path.ordering.Tidy();
    MergedState merged = {std::move(arrived.front())};
    Wave& kept = merged.path.waves[wave].wave;
    for (WorkgroupState& path : std::span(arrived).subspan(1)) {
      Wave& other = path.waves[wave].wave;
      work_ += static_cast<int64_t>(path.ordering.size() + slice_.cells().size() / 4);
      // To skip code for lack of lanes leaves the vector registers just as to run it with none would.
      const bool has_skipped = tests_exec && had_no_lanes(path);
      path.ForEachLive(slice_, [&](size_t /*wave*/, LiveCell cell) {
        Word& word = other.cells[cell.index];
        if (has_skipped &&
            values_.WithoutWritesUnder(exec, word) == values_.WithoutWritesUnder(exec, kept.cells[cell.index]))
          word = kept.cells[cell.index];
      });
      kept.unknowns.resize(std::max(kept.unknowns.size(), other.unknowns.size()));
      for (size_t step = 0; step < other.unknowns.size(); ++step)
        kept.unknowns[step] = std::max(kept.unknowns[step], other.unknowns[step]);
      merged.Merge(path, values_, slice_, choice);
    }
    return std::move(merged.path);
  }

  bool Assume(WorkgroupState& path, Decision decision) override {
    path.decisions.Add(values_, decision);
    return true;
  }

  // A proof asks MayPart before it sends waves together.
  void OnGuess(uint32_t at) override {
    if (!is_proof_) Note(assumed::kWavesAgree, "the branch", at, "is taken to go the same way in every wave");
  }

  void OnLost(const WorkgroupState& path, uint32_t at) override {
    Note(assumed::kNotFollowed, "the instruction", at, "cannot be followed");
    LeaveUnfinished(path);
    if (program_.instructions[at].transfer == Transfer::kUnknown) unfinished_.push_back(0);
  }

  void OnLooseBarrier(uint32_t at) override {
    if (is_proof_) Note(assumed::kBarrier, "the barrier", at, "is taken to meet the same signals under any timing");
  }

  void OnAccess(WorkgroupState& /*path*/, size_t /*wave*/, const Step& step, size_t /*part*/, Touch* touch) override {
    if (touch != nullptr) return lead_log_.NoteAccess(*touch);
    if (!unresolved_.insert(step.at).second) return;
    Note(assumed::kAddress, "the address", step.at, "is not known");
    lead_log_.NoteUnknownAccess(TouchOf(program_.op(step.at), step.at).use);
  }

  void OnRelease(WorkgroupState& path, size_t barrier) override {
    if (barrier == kWorkgroupBarrier) lead_log_.NoteRelease(path);
  }

  void OnConflict(const WorkgroupState& /*path*/, const Touch& earlier, size_t /*owner*/, const Touch& later,
                  size_t /*wave*/) override {
    const auto is_sure = [](const Touch& touch) { return touch.bytes.certain == touch.bytes.possible; };
    const bool is_certain =
        (is_sure(earlier) && is_sure(later)) || !footprints_.Overlap(earlier.bytes, later.bytes, true).empty();
    (is_certain ? suspects_ : doubts_).insert(std::minmax(earlier.at, later.at));
    if (earlier.stands_for_more) Note(assumed::kLimit, "the access", later.at, "meets too many others to try each");
  }

  void OnMismatch(const WorkgroupState& /*path*/, size_t /*wave*/, uint32_t at, uint32_t /*signal*/,
                  Mismatch /*mismatch*/) override {
    survey_.mismatches.insert(at);
  }

  const std::vector<Block>& blocks_;
  const std::vector<uint32_t>& quiet_from_;
  std::vector<bool> is_before_write_;  // Empty until it is needed.
  bool is_proof_;
  LeadLog lead_log_;
  Survey survey_;
  absl::flat_hash_set<AccessPair> suspects_;  // Most are met many times, and the survey's own sets are slower.
  absl::flat_hash_set<AccessPair> doubts_;
  absl::flat_hash_map<uint32_t, bool> meets_no_barrier_;
  absl::flat_hash_set<uint32_t> unresolved_;
  std::vector<uint32_t> unfinished_;  // Blocks from which some state was not followed.
};

}  // namespace

Survey SurveyPaths(const RaceSubject& subject, const Dispatch& dispatch) { return Surveyor(subject, dispatch).Run(); }

}  // namespace wavecnt::inline verifier
