#include "verifier/races/lead_log.h"

#include <algorithm>

namespace wavecnt::inline verifier {
namespace {

// Calls `visit(index, bits)` for each word of a set of bytes that the range meets, until that returns false.
template <typename Visit>
bool AllWordsOf(ByteRange range, const Visit& visit) {
  if (range.empty()) return true;
  const auto first = static_cast<size_t>(range.begin) / 64;
  const auto last = static_cast<size_t>(range.end - 1) / 64;
  uint64_t bits = UINT64_MAX << range.begin % 64;
  for (size_t index = first; index < last; ++index, bits = UINT64_MAX) {
    if (!visit(index, bits)) return false;
  }
  return visit(last, bits & UINT64_MAX >> (63 - (range.end - 1) % 64));
}

ByteRange PlacedIn(ByteRange hull, ByteRange run) {
  return {hull.begin + run.begin, std::min(hull.begin + run.end, hull.end)};
}

}  // namespace

void LeadLog::ByteSet::Add(ByteRange hull, uint32_t pattern) {
  if (!covered_.emplace(hull.begin, pattern).second) return;
  for (const ByteRange run : footprints_.RunsOf(pattern)) {
    AllWordsOf(PlacedIn(hull, run), [&](size_t index, uint64_t bits) {
      words_[index] |= bits;
      return true;
    });
  }
}

bool LeadLog::ByteSet::Covers(ByteRange range) const {
  return AllWordsOf(range, [&](size_t index, uint64_t bits) { return (words_[index] & bits) == bits; });
}

bool LeadLog::ByteSet::Covers(ByteRange hull, uint32_t pattern) {
  if (covered_.contains({hull.begin, pattern})) return true;
  const auto covers_run = [&](ByteRange run) { return Covers(PlacedIn(hull, run)); };
  if (!Covers(hull) && !std::ranges::all_of(footprints_.RunsOf(pattern), covers_run)) return false;
  covered_.emplace(hull.begin, pattern);
  return true;
}

LeadLog::LeadLog(const Dispatch& dispatch, const Footprints& footprints, const Target& target)
    : lds_bytes_(dispatch.LdsBytes()),
      may_be_written_(footprints, MostLdsBytes(target)),
      written_(footprints, MostLdsBytes(target)),
      leads_{.threads = dispatch.threads(), .is_cut_down = dispatch.is_cut_down()} {}

void LeadLog::NoteAccess(const Touch& touch) {
  const Footprint& bytes = touch.bytes;
  const auto end = static_cast<uint32_t>(bytes.hull.end);
  if (bytes.goes_below_start || end > lds_bytes_) leads_.out_of_bounds.insert(touch.at);
  leads_.end_reached = std::max(leads_.end_reached, end);
  if (bytes.hull.empty() || leads_.is_cut_down) return;
  if (touch.use == AccessKind::kWrite) {
    may_be_written_.Add(bytes.hull, bytes.possible);
    written_.Add(bytes.hull, bytes.certain);
  } else if (!written_.Covers(bytes.hull, bytes.possible)) {
    leads_.maybe_unset.insert(touch.at);
    if (!has_unknown_write_ && !may_be_written_.Covers(bytes.hull, bytes.possible)) leads_.unset.insert(touch.at);
  }
}

void LeadLog::NoteUnknownAccess(AccessKind use) {
  has_unknown_write_ = has_unknown_write_ || use == AccessKind::kWrite;
}

void LeadLog::NoteRelease(const WorkgroupState& path) {
  using Status = RunningWave::Status;
  if (std::ranges::count(path.waves, Status::kEnded, &RunningWave::status) == 0) return;
  for (const RunningWave& running : path.waves) {
    if (running.status != Status::kEnded) leads_.uneven_barriers.insert(running.signalled_at[kWorkgroupBarrier]);
  }
}

}  // namespace wavecnt::inline verifier
