#include "traces/trace_replay.h"

#include <algorithm>
#include <map>

namespace wavecnt::inline traces {
namespace {

// A workgroup's waves start a few cycles apart, and the next workgroup about 128 after the last.
constexpr Cycle kLongestGapInGroup = 48;
constexpr size_t kLargestGroup = 32;

// The commonest size of a burst of launches.
size_t GuessGroupWaves(const std::vector<TracedWave>& waves) {
  std::map<size_t, size_t> bursts;
  size_t size = 0;
  for (size_t index = 0; index < waves.size(); ++index) {
    ++size;
    if (index + 1 == waves.size() || waves[index + 1].begin - waves[index].begin > kLongestGapInGroup)
      ++bursts[std::min(std::exchange(size, 0), kLargestGroup)];
  }
  return std::ranges::max_element(bursts, {}, [](const auto& burst) { return burst.first * burst.second; })->first;
}

std::vector<uint32_t> PathOf(const TracedWave& wave, const std::vector<uint32_t>& instructions,
                             const Program& program) {
  std::vector<uint32_t> path;
  path.reserve(wave.records.size());
  for (const TraceRecord& record : wave.records) {
    const uint32_t at = instructions[record.row];
    const uint32_t before = path.empty() ? kNowhere : path.back();
    const uint32_t landing = before == kNowhere ? kNowhere : program.instructions[before].target;
    uint32_t first = at;
    while (first > 0 && first != landing && first - 1 != before && !IsTraced(program.op(first - 1), program.target))
      --first;
    for (; first <= at; ++first) path.push_back(first);
  }
  return path;
}

}  // namespace

bool IsTraced(const Operation& op, const Target& target) {
  return !op.Is(Special::kDelay) && !op.Is(Special::kBarrierWait) &&
         !(op.wait_encoding == WaitEncoding::kAlu && target.Has(Capability::kFreeAluWait));
}

std::vector<ReplayedWave> ReplayOf(const EngineTrace& trace, const std::vector<uint32_t>& instructions,
                                   const Program& program, size_t group_waves) {
  if (group_waves == 0) group_waves = GuessGroupWaves(trace.waves);
  const TracedWave& model =
      *std::ranges::find_if(trace.waves, [](const TracedWave& wave) { return !wave.records.empty(); });
  std::vector<ReplayedWave> replay;
  for (const TracedWave& wave : trace.waves) {
    const TracedWave& like = wave.records.empty() ? model : wave;
    const auto id = static_cast<uint32_t>(replay.size());
    replay.push_back({id, wave.simd, wave.begin + like.records.front().issue - like.begin,
                      PathOf(like, instructions, program), static_cast<uint32_t>(id / group_waves)});
  }
  return replay;
}

}  // namespace wavecnt::inline traces
