// Where the waves of a workgroup have got to along one path, and what that path has shown.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <utility>
#include <vector>

#include "lanes/executor.h"
#include "lanes/solver.h"
#include "verifier/races/ordering.h"

namespace wavecnt::inline verifier {

// The named barriers that a wave knows to have been given their count of members, as sets of barriers. What it knows
// spreads by the workgroup's barrier.
struct KnownInits {
  uint32_t known = 0;
  uint32_t signalled = 0;  // What it knew at its last signal.
  uint32_t released = 0;   // What it will know once it has waited.

  // Makes this stand for both, and returns whether it has changed.
  bool Merge(KnownInits other) {
    const KnownInits both = {known & other.known, signalled & other.signalled, released & other.released};
    return std::exchange(*this, both) != both;
  }
  bool operator==(const KnownInits&) const = default;
};

struct RunningWave {
  enum class Status : uint8_t { kRunning, kAtFork, kAtJoin, kEnded };

  Wave wave;
  Status status = Status::kRunning;
  uint32_t steps = 0;
  uint32_t route = 0;  // For the listener.
  // It has taken a branch that it is not known to take. Until it is here again with every path, it may not be running.
  std::optional<uint32_t> doubted_until = {};
  std::array<uint32_t, kFirstNamedBarrier> signalled_at = {};
  absl::flat_hash_map<uint32_t, uint32_t> iterations = {};  // By the header of the loop.
  KnownInits inits = {};
  // These two are a proof's. A wave that could have ended at a branch is sent on, since that stands for both ways.
  bool may_have_left = false;
  Decisions own_facts = {};  // What assume= has said in this wave, and need not hold in the others.
};

// Only paths at one position can be merged.
struct Position {
  Barriers barriers;
  std::vector<std::tuple<uint32_t, uint32_t, Skipping>> steps;  // Of each wave: its block and its step.

  bool operator==(const Position&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Position& position) {
    return Hash::combine(std::move(hash), position.barriers.Hash(), position.steps);
  }
};

struct WorkgroupState {
  std::vector<RunningWave> waves;
  Barriers barriers;
  Ordering ordering;
  Decisions decisions = {};
  // If one wave runs by itself: the block where it stops, or kNowhere for its end.
  std::optional<uint32_t> join = {};
  Witness witness = {};  // These two are the confirmation's.
  std::vector<uint32_t> signals = {};

  // The wave that is furthest back, of those at a fork.
  size_t Leader() const;
  uint32_t Fork() const { return waves[Leader()].wave.block; }
  WaveSet Live() const;
  Position Where() const;
  // Equal for paths that may yet make the same addresses from their registers. It only guides which are merged.
  uint64_t Addressing(const WaveValues& values, LaneSlice& slice) const;

  // A state in which only this wave is present. This one must be left alone until Attach.
  WorkgroupState Detach(size_t wave);
  // What the wave has learnt by itself need not hold for the others, so its decisions are dropped.
  void Attach(size_t wave, WorkgroupState alone);

  // Calls `visit(wave, cell)` for each cell whose value may yet be used.
  template <typename Visit>
  void ForEachLive(LaneSlice& slice, const Visit& visit) const {
    for (size_t index = 0; index < waves.size(); ++index) {
      const Wave& wave = waves[index].wave;
      if (wave.block == kNowhere) continue;
      for (const LiveCell cell : slice.LiveAt(wave.block, wave.step)) visit(index, cell);
    }
  }
};

}  // namespace wavecnt::inline verifier
