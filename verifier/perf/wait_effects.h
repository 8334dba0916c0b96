// What each wait retires, as the code stands, and whether it may be moved.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "verifier/check.h"
#include "verifier/counters/in_flight.h"
#include "verifier/perf/memory_order.h"
#include "verifier/perf/outstanding.h"

namespace wavecnt::inline verifier {

struct Retired {
  InFlight holds;
  Cohorts cohorts;
};

// A wait instruction, and one of the counters that it names.
using Threshold = std::pair<uint32_t, Counter>;

class WaitEffects {
 public:
  struct State {
    InFlight in_flight;
    Outstanding outstanding;
    Cohorts cohorts = {};
  };

  // `blocks` are those of the function, or of one of its loops with the state that it is entered in. The `pinned` waits
  // stay as they are.
  WaitEffects(const Check& check, const std::vector<Block>& blocks, const std::set<uint32_t>& pinned,
              std::optional<State> entry = std::nullopt);

  const std::vector<Block>& blocks() const { return blocks_; }
  const InFlightRules& rules() const { return rules_; }
  const std::set<Threshold>& idle() const { return idle_; }  // Their counters cannot be above them.
  const std::map<Threshold, Retired>& movable() const { return movable_; }

  // Makes the entries older by one instruction.
  void Advance(uint32_t at, InFlight& holds) const;

  const State& Before(uint32_t block) const { return states_[block]; }
  State After(uint32_t block) const;
  State Flushed(State state, Counter counter) const;

  // For Solve.
  const State& Entry() const { return entry_; }
  static bool Join(State& into, const State& from);
  void Transfer(const Block& block, State& state) const;

 private:
  void Step(uint32_t at, State& state) const;
  void Note(const Block& block, uint32_t wait, Counter counter, const State& state);
  Retired RetiredBy(const Block& block, uint32_t wait, Counter counter, const State& state) const;

  const Check& check_;
  const std::vector<Block>& blocks_;
  Counters counters_;
  InFlightRules rules_;
  State entry_;
  std::vector<State> states_;
  std::set<Threshold> idle_;
  std::map<Threshold, Retired> movable_;
};

// The counters whose waits may be changed.
Counters TunedCounters(const Selection& rules);

}  // namespace wavecnt::inline verifier
