#include "emulator/pass.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <set>

#include "emulator/limits.h"
#include "emulator/waves/workgroup.h"
#include "support/workers.h"

namespace wavecnt::inline emulator {
namespace {

// Keeps the reads of the first few workgroups in which each pair of instructions races.
class ReplayChoice {
 public:
  bool Takes(const std::vector<OvertakenReads>& overtaken) {
    std::set<std::pair<uint32_t, uint32_t>> pairs;
    for (const OvertakenReads& reads : overtaken) pairs.emplace(reads.write.at(), reads.clash.earlier.at());
    bool is_wanted = false;
    for (const auto& pair : pairs) is_wanted = workgroups_[pair]++ < RunLimits::kReplaysOfRace || is_wanted;
    return is_wanted;
  }

 private:
  std::map<std::pair<uint32_t, uint32_t>, size_t> workgroups_;
};

class PassProgress {
 public:
  PassProgress(const PassRequest& request, uint64_t workgroups) : request_(request), progress_{0, workgroups, 0} {}

  void Add(uint64_t workgroups, uint64_t instructions) {
    if (!request_.on_progress) return;
    const std::scoped_lock lock(mutex_);
    progress_.workgroups_done += workgroups;
    progress_.instructions += instructions;
    request_.on_progress(progress_);
  }

 private:
  const PassRequest& request_;
  std::mutex mutex_;
  RunProgress progress_;
};

// One thread's share of a pass.
class GridRunner {
 public:
  GridRunner(LaunchSetup& setup, const PassRequest& request, PassProgress& progress, bool is_beside_others)
      : setup_(setup), request_(request), progress_(progress), view_(setup.memory, is_beside_others) {
    if (request.rules.HasAny(kHandOffRules) || request.serves_stale)
      accesses_.emplace(setup, request.serves_stale, request.replayed_global);
  }

  const GlobalView& view() const { return view_; }
  PassResult TakeResult() {
    if (accesses_) result_.overtaken_global = accesses_->TakeOvertaken();
    return std::move(result_);
  }

  // False if the workgroup cannot end by itself, or stops the run.
  bool RunAlone(uint64_t number) {
    try {
      return Resume(Start(number));
    } catch (const RunStopped&) {
      return false;
    }
  }

  void RunInOrder() {
    const uint64_t count = setup_.workgroups();
    const uint64_t last = LastNeeded();
    const auto is_needed = [&](const auto& workgroup) { return workgroup->number() <= last; };
    try {
      uint64_t next = 0;
      while (request_.schedule.interleaves && next < std::min(count, RunLimits::kInterleavedWorkgroups)) Start(next++);
      while (resident_.empty() ? next <= last : std::ranges::any_of(resident_, is_needed)) {
        // So each in turn is ahead of its neighbours.
        if (request_.schedule.interleaves) resident_.reverse();
        for (auto workgroup = resident_.begin(); workgroup != resident_.end();) Resume(workgroup++);
        if (next < count && resident_.size() < MostResident() && (next <= last || !resident_.empty()))
          Resume(Start(next++));
        const bool is_stuck =
            next == count && !resident_.empty() && std::ranges::all_of(resident_, &EmulatedWorkgroup::is_spinning);
        if (is_stuck) resident_.front()->StopAtLimit();
      }
    } catch (const RunStopped&) {
      result_.is_finished = false;
      for (const std::unique_ptr<EmulatedWorkgroup>& workgroup : resident_) Collect(*workgroup);
    }
  }

 private:
  using Workgroups = std::list<std::unique_ptr<EmulatedWorkgroup>>;

  uint64_t LastNeeded() const {
    if (request_.replayed != nullptr) return request_.replayed->rbegin()->first;
    if (request_.replayed_global != nullptr) return std::get<0>(request_.replayed_global->rbegin()->first);
    const uint64_t count = setup_.workgroups();
    return (request_.schedule.interleaves ? std::min(count, RunLimits::kInterleavedWorkgroups) : count) - 1;
  }

  size_t MostResident() const {
    constexpr size_t kUsualWaveBytes = 256 << 10;
    constexpr size_t kShadowBytesForEachByte = 32;
    const size_t scratch = size_t{setup_.scratch_bytes} * static_cast<size_t>(setup_.threads());
    return std::max<size_t>(2, RunLimits::kResidentBytes / (setup_.waves() * kUsualWaveBytes + 2 * scratch +
                                                            kShadowBytesForEachByte * setup_.lds_bytes));
  }

  Workgroups::iterator Start(uint64_t number) {
    if (spare_.empty())
      spare_.push_back(std::make_unique<EmulatedWorkgroup>(setup_, view_, request_.schedule, request_.rules,
                                                           result_.faults, accesses_ ? &*accesses_ : nullptr));
    resident_.splice(resident_.end(), spare_, spare_.begin());
    const bool is_replayed = request_.replayed != nullptr && request_.replayed->contains(number);
    resident_.back()->Start(number, request_.max_instructions,
                            is_replayed ? std::span(request_.replayed->at(number)) : std::span<const OvertakenReads>());
    return std::prev(resident_.end());
  }

  // Returns whether it has ended.
  bool Resume(Workgroups::iterator place) {
    EmulatedWorkgroup& workgroup = **place;
    for (EmulatedWorkgroup::Halt halt = EmulatedWorkgroup::Halt::kHasRunLong;
         halt != EmulatedWorkgroup::Halt::kHasEnded;) {
      const uint64_t before = workgroup.state().instructions;
      halt = workgroup.Run();
      const uint64_t done = workgroup.state().instructions - before;
      progress_.Add(halt == EmulatedWorkgroup::Halt::kHasEnded ? 1 : 0, done);
      if (halt != EmulatedWorkgroup::Halt::kAwaitsOthers) continue;
      // Workgroups that only wait for one another share the limit, or it would take each of them that long.
      constexpr uint64_t kLongestPoll = 1024;
      polled_since_an_end_ += std::min(done, kLongestPoll);
      if (polled_since_an_end_ > request_.max_instructions) workgroup.StopAtLimit();
      return false;
    }
    polled_since_an_end_ = 0;
    ++result_.workgroups;
    Collect(workgroup);
    spare_.splice(spare_.begin(), resident_, place);
    return true;
  }

  void Collect(EmulatedWorkgroup& workgroup) {
    RunState& state = workgroup.state();
    result_.instructions += state.instructions;
    result_.longest_workgroup = std::max(result_.longest_workgroup, state.instructions);
    result_.inexact |= state.inexact;
    if (!state.races) return;
    std::vector<OvertakenReads> overtaken = state.races->TakeOvertaken();
    if (replays_.Takes(overtaken)) result_.overtaken[workgroup.number()] = std::move(overtaken);
  }

  LaunchSetup& setup_;
  const PassRequest& request_;
  PassProgress& progress_;
  GlobalView view_;
  std::optional<LaunchAccesses> accesses_;
  PassResult result_;
  ReplayChoice replays_;
  Workgroups resident_;
  Workgroups spare_;
  uint64_t polled_since_an_end_ = 0;
};

void AddPassResult(PassResult& total, PassResult part) {
  total.faults.Add(part.faults);
  total.overtaken.merge(part.overtaken);
  total.overtaken_global.merge(part.overtaken_global);
  total.workgroups += part.workgroups;
  total.instructions += part.instructions;
  total.longest_workgroup = std::max(total.longest_workgroup, part.longest_workgroup);
  total.inexact |= part.inexact;
}

// Nothing if the threads' timing may have shown. Throws PassMustRestart.
std::optional<PassResult> TryOnThreads(LaunchSetup& setup, const PassRequest& request, size_t threads) {
  const uint64_t count = setup.workgroups();
  const uint64_t batch = std::clamp<uint64_t>(count / (16 * threads), 1, 256);
  PassProgress progress(request, count);
  std::vector<std::unique_ptr<GridRunner>> runners(threads);
  std::atomic<uint64_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::atomic<bool> must_restart = false;
  Workers(static_cast<unsigned>(threads)).ForEach(threads, [&](size_t thread) {
    runners[thread] = std::make_unique<GridRunner>(setup, request, progress, true);
    for (uint64_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
      for (uint64_t number = first; number < std::min(first + batch, count); ++number) {
        try {
          if (!has_failed && runners[thread]->RunAlone(number)) continue;
        } catch (const PassMustRestart&) {
          must_restart = true;
        }
        has_failed = true;
        return;
      }
    }
  });
  if (must_restart) throw PassMustRestart();
  std::vector<const GlobalView*> views;
  views.reserve(threads);
  for (const std::unique_ptr<GridRunner>& runner : runners) views.push_back(&runner->view());
  if (has_failed || GlobalView::HaveMet(views)) return std::nullopt;
  PassResult total;
  for (const std::unique_ptr<GridRunner>& runner : runners) AddPassResult(total, runner->TakeResult());
  ReplayChoice replays;
  std::erase_if(total.overtaken, [&](const auto& entry) { return !replays.Takes(entry.second); });
  return total;
}

// Workgroups with such atomics nearly always meet, so threads are not worth a try.
bool HasGlobalAtomics(const LaunchSetup& setup) {
  const Function* kernel = setup.program.FunctionAround(setup.entry);
  return kernel != nullptr &&
         setup.program.HasOperation(*kernel, [](const Operation& op) { return op.Has(Trait::kAtomic) && !op.IsLds(); });
}

PassResult RunPassOnce(LaunchSetup& setup, const GlobalMemory::Contents& start, const PassRequest& request) {
  const size_t threads = std::min<uint64_t>(
      {request.threads == 0 ? UsableCores() : request.threads, RunLimits::kThreads, setup.workgroups()});
  const bool is_partial =
      request.replayed != nullptr || request.replayed_global != nullptr || request.schedule.interleaves;
  if (threads > 1 && !setup.launch.made_up && !is_partial && !HasGlobalAtomics(setup)) {
    if (std::optional<PassResult> result = TryOnThreads(setup, request, threads)) return *std::move(result);
    setup.memory.Restore(start);
  }
  PassProgress progress(request, setup.workgroups());
  GridRunner runner(setup, request, progress, false);
  runner.RunInOrder();
  return runner.TakeResult();
}

}  // namespace

PassResult RunPass(LaunchSetup& setup, const GlobalMemory::Contents& start, const PassRequest& request) {
  if (setup.workgroups() == 0) return {};
  for (;; setup.memory.Restore(start)) {
    try {
      return RunPassOnce(setup, start, request);
    } catch (const PassMustRestart&) {
      continue;
    }
  }
}

}  // namespace wavecnt::inline emulator
