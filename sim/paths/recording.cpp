#include "sim/paths/recording.h"

#include <fmt/core.h>

namespace wavecnt::inline sim {
namespace {

// Workgroups are kept for the runs that try advice, until they take this much.
constexpr size_t kMostKeptBytes = size_t{128} << 20;
constexpr size_t kMostRecordedBytes = size_t{1} << 30;  // In one run.

}  // namespace

class Recording::Recorder : public WaveWatcher {
 public:
  Recorder(const WatchedLaunch& launch, RecordedAccesses& accesses) : launch_(launch), accesses_(accesses) {}

  void OnJump(WatchedWave wave, uint32_t at, uint32_t next) override { Add(wave, {at, next}); }

  void OnAccess(WatchedWave wave, uint32_t at, const AccessAddresses& where) override {
    const Operation& op = launch_.program().op(at);
    if (!op.IsMemory()) return;
    const size_t patterns = accesses_.patterns_made();
    const Access& access = Add(wave, {at}).accesses.emplace_back(accesses_.Of(op, where));
    bytes_ += sizeof(Access);
    if (accesses_.patterns_made() > patterns)
      bytes_ += sizeof(AccessPattern) + sizeof(TouchedLine) * access.pattern->lines.size();
  }

  std::shared_ptr<const RecordedWorkgroup> Take(uint64_t number, bool has_ended, uint64_t instructions) {
    std::vector<RecordedWave>& waves = waves_[number];
    waves.resize(launch_.waves());
    return std::make_shared<RecordedWorkgroup>(RecordedWorkgroup{std::move(waves), has_ended, instructions});
  }

  size_t bytes() const { return bytes_; }

 private:
  RecordedWave& Add(WatchedWave place, RecordedMove move) {
    bytes_ += sizeof(RecordedMove);
    if (bytes_ > kMostRecordedBytes)
      throw UnfinishedRun{move.at, fmt::format("its addresses would take more than {} MiB", kMostRecordedBytes >> 20)};
    std::vector<RecordedWave>& waves = waves_[place.workgroup];
    waves.resize(launch_.waves());
    waves[place.number].moves.push_back(move);
    return waves[place.number];
  }

  const WatchedLaunch& launch_;
  RecordedAccesses& accesses_;
  absl::flat_hash_map<uint64_t, std::vector<RecordedWave>> waves_;  // By workgroup.
  size_t bytes_ = 0;
};

void Recording::RecordWholeGrid() {
  Recorder recorder(launch_, accesses_);
  const std::vector<WatchedOutcome> outcomes = launch_.RunSideBySide(resident_, recorder);
  for (uint64_t number = 0; number < outcomes.size(); ++number) {
    workgroups_[number] = recorder.Take(number, true, UINT64_MAX);
    lengths_[number] = {outcomes[number].longest_wave, outcomes[number].all_waves};
  }
}

std::shared_ptr<const RecordedWorkgroup> Recording::Of(const GridPoint& workgroup, uint64_t instructions) {
  const uint64_t number = launch_.NumberOf(workgroup);
  const auto kept = workgroups_.find(number);
  if (kept != workgroups_.end() && (kept->second->has_ended || kept->second->instructions >= instructions))
    return kept->second;
  Recorder recorder(launch_, accesses_);
  const WatchedOutcome outcome = launch_.RunAlone(number, instructions, &recorder);
  if (outcome.needs_others) {
    RecordWholeGrid();
    return workgroups_.at(number);
  }
  if (kept_bytes_ > kMostKeptBytes) {
    workgroups_.clear();
    kept_bytes_ = 0;
  }
  kept_bytes_ += recorder.bytes();
  if (outcome.has_ended) lengths_[number] = {outcome.longest_wave, outcome.all_waves};
  return workgroups_[number] = recorder.Take(number, outcome.has_ended, instructions);
}

WorkgroupLength Recording::LengthOf(const GridPoint& workgroup) {
  const uint64_t number = launch_.NumberOf(workgroup);
  if (!lengths_.contains(number)) {
    const WatchedOutcome outcome = launch_.RunAlone(number, UINT64_MAX, nullptr);
    lengths_[number] = {outcome.longest_wave, outcome.all_waves};
    if (outcome.needs_others) RecordWholeGrid();
  }
  return lengths_.at(number);
}

}  // namespace wavecnt::inline sim
