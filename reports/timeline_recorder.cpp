#include "reports/timeline_recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace wavecnt::inline reports {
namespace {

constexpr size_t kMostSlices = 400'000;
constexpr size_t kMostWindows = 8192;
constexpr size_t kMostWaves = 256;

uint8_t ActivityOf(Cause cause) { return static_cast<uint8_t>(Index(cause) + 1); }

}  // namespace

TimelineRecorder::TimelineRecorder(const Program& program, size_t kernels)
    : program_(program), slices_left_(kMostSlices / kernels), most_windows_(kMostWindows / kernels) {}

void TimelineRecorder::Sum::Add(const Sum& other) {
  cycles += other.cycles;
  if (other.longest <= longest) return;
  longest = other.longest;
  instruction = other.instruction;
}

void TimelineRecorder::OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle length) {
  if (length > 0) Add(wave, cycle, {length, instruction, kNowhere, Timeline::kIssue});
}

void TimelineRecorder::OnStall(uint32_t wave, uint32_t instruction, Cycle begin, const Delayed& stall) {
  Add(wave, begin, {stall.until - begin, instruction, stall.awaited, ActivityOf(stall.cause)});
}

void TimelineRecorder::OnOperation(uint32_t wave, Counter counter, Cycle begin, Cycle done) {
  if (slices_left_ == 0 || !kMemoryCounters.Has(counter)) return;
  if (Recording* recording = RecordingOf(wave, begin))
    recording->track.flights.push_back({begin, done, ActivityOf(CauseOf(counter))});
}

void TimelineRecorder::Add(uint32_t wave, Cycle begin, const Slice& slice) {
  Recording* recording = RecordingOf(wave, begin);
  if (recording == nullptr) return;
  if (slices_left_ == 0) return AddToWindows(*recording, slice);
  std::vector<Slice>& slices = recording->track.slices;
  // A wave that loses arbitration time after time has one stall.
  const bool continues = slice.activity != Timeline::kIssue && !slices.empty() &&
                         slices.back().activity == slice.activity && slices.back().line == slice.line &&
                         slices.back().awaited == slice.awaited;
  if (continues) {
    slices.back().cycles += slice.cycles;
  } else {
    slices.push_back(slice);
    --slices_left_;
  }
}

TimelineRecorder::Recording* TimelineRecorder::RecordingOf(uint32_t wave, Cycle now) {
  if (const auto found = recordings_.find(wave); found != recordings_.end()) return &found->second;
  if (recordings_.size() == kMostWaves) return nullptr;
  return &recordings_.emplace(wave, Recording{{wave, now}}).first->second;
}

void TimelineRecorder::AddToWindows(Recording& recording, const Slice& slice) {
  const Cycle end = recording.summed + slice.cycles;
  const auto needed = [&] { return static_cast<size_t>((end - 1) >> window_bits_) + 1; };
  if (needed() > recording.windows.size()) {
    while (needed() > 1 && windows_ + needed() - recording.windows.size() > most_windows_) DoubleWindows();
    windows_ += needed() - recording.windows.size();
    recording.windows.resize(needed());
  }
  while (recording.summed < end) {
    const Cycle index = recording.summed >> window_bits_;
    const Cycle part = std::min(end, (index + 1) << window_bits_) - recording.summed;
    recording.windows[static_cast<size_t>(index)][slice.activity].Add({part, part, slice.line});
    recording.summed += part;
  }
}

void TimelineRecorder::DoubleWindows() {
  ++window_bits_;
  windows_ = 0;
  for (auto& [wave, recording] : recordings_) {
    std::vector<Window> doubled((recording.windows.size() + 1) / 2);
    for (size_t index = 0; index < recording.windows.size(); ++index) {
      for (size_t activity = 0; activity <= kCauseCount; ++activity)
        doubled[index / 2][activity].Add(recording.windows[index][activity]);
    }
    windows_ += doubled.size();
    recording.windows = std::move(doubled);
  }
}

std::vector<std::string> TimelineRecorder::Notes(const KernelReport& kernel) const {
  std::vector<std::string> notes;
  Cycle exact_until = std::numeric_limits<Cycle>::max();
  for (const auto& [wave, recording] : recordings_) {
    Cycle end = recording.track.start;
    for (const Slice& slice : recording.track.slices) end += slice.cycles;
    if (recording.summed > 0) exact_until = std::min(exact_until, end);
  }
  if (windows_ > 0) {
    notes.push_back(
        fmt::format("the timeline is exact up to cycle {}, and coarsened after it to sums over {} cycles; a lower "
                    "--trip or --waves shows more of it",
                    exact_until, Cycle{1} << window_bits_));
  }
  if (static_cast<size_t>(kernel.waves) > kMostWaves)
    notes.push_back(fmt::format("the timeline is cut to the first {} of {} waves", kMostWaves, kernel.waves));
  return notes;
}

Timeline TimelineRecorder::Finish(const KernelReport& kernel) && {
  Timeline timeline = {
      .activities = {"issue"}, .tracks = {}, .window = Cycle{1} << window_bits_, .notes = Notes(kernel)};
  for (size_t cause = 0; cause < kCauseCount; ++cause)
    timeline.activities.emplace_back(CauseName(program_.target.family(), static_cast<Cause>(cause)));
  absl::flat_hash_map<uint32_t, uint32_t> lines = {{kNowhere, kNowhere}};
  const auto line_of = [&](uint32_t instruction) {
    const auto [found, is_new] = lines.try_emplace(instruction);
    if (is_new) {
      const auto line = std::ranges::lower_bound(kernel.lines, PlaceOf(program_, instruction), {}, &LineReport::place);
      found->second = static_cast<uint32_t>(line - kernel.lines.begin());
    }
    return found->second;
  };
  for (auto& [wave, recording] : recordings_) {
    WaveTrack& track = timeline.tracks.emplace_back(std::move(recording.track));
    track.exact = track.slices.size();
    for (const Window& window : recording.windows) {
      for (size_t activity = 0; activity < window.size(); ++activity) {
        const Sum& sum = window[activity];
        if (sum.cycles > 0)
          track.slices.push_back({sum.cycles, sum.instruction, kNowhere, static_cast<uint8_t>(activity)});
      }
    }
    for (Slice& slice : track.slices) {
      slice.line = line_of(slice.line);
      slice.awaited = line_of(slice.awaited);
    }
  }
  std::ranges::sort(timeline.tracks, {}, &WaveTrack::wave);
  return timeline;
}

}  // namespace wavecnt::inline reports
