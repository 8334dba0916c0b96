// Shows the races that a survey suspects, on paths for which it has found inputs. It merges nothing, and goes on from
// each state a few times at most.
//
//   s_cmp_lt_i32 s4, 2            s4 is an argument
//   s_cbranch_scc1 .Lread         the survey has seen that this way skips the barrier
//   s_barrier                     the confirmation finds that s4 = 1 takes it, runs that, and names the waves and bytes
#pragma once

#include <map>
#include <string>
#include <vector>

#include "verifier/races/exemptions.h"
#include "verifier/races/survey.h"
#include "verifier/races/workgroup_run.h"

namespace wavecnt::inline verifier {

struct RaceSide {
  uint32_t at = 0;
  size_t wave = 0;
  uint32_t iteration = 0;  // 0 outside loops.
  AccessKind use = AccessKind::kRead;
  bool is_direct = false;
};

struct Race {
  RaceSide earlier;
  RaceSide later;
  ByteRange bytes;
  uint32_t last_barrier = kNowhere;  // That the later one's wave has passed.
  // The wait that would order them, before this signal of a barrier or before the later access. kNowhere if none would.
  uint32_t wait_at = kNowhere;
  Counter counter = Counter::kDs;
  int limit = 0;
  std::vector<std::pair<std::string, int32_t>> arguments = {};  // With which the path runs.
};

struct ShownMismatch {
  Mismatch kind;
  size_t wave = 0;
  uint32_t signal = kNowhere;  // The earlier one.
};

struct Confirmation {
  std::vector<Race> races;  // For each pair of accesses and each place to wait, the one that needs most.
  std::map<AccessPair, const Exemption*> exempted;  // Where they met, and no race was shown.
  std::set<AccessPair> harmless;  // Every path was run, and wherever these met, their exemption was a fact.
  uint32_t poll = kNowhere;       // A branch that was not run, since a wave may wait there for another.
  std::map<uint32_t, ShownMismatch> mismatches;
};

Confirmation Confirm(const RaceSubject& subject, const Dispatch& dispatch, const std::set<AccessPair>& suspects);

// The races of just these pairs.
std::vector<Race> RacesOf(const RaceSubject& subject, const Dispatch& dispatch, const std::set<AccessPair>& pairs);

// Those of `pairs` that Confirm would show to race. It stops once all have been.
std::set<AccessPair> RacingAmong(const RaceSubject& subject, const Dispatch& dispatch,
                                 const std::set<AccessPair>& suspects, const std::set<AccessPair>& pairs);

// Whether all of these are among the `harmless`. It stops at the first sign that one is not.
bool AreHarmless(const RaceSubject& subject, const Dispatch& dispatch, const std::set<AccessPair>& pairs);

}  // namespace wavecnt::inline verifier
