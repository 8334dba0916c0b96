// The changes that cure a perf finding.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "kernel/program.h"
#include "models/delays.h"

namespace wavecnt {

struct Edit {
  enum class Kind : uint8_t {
    kSet,     // Gives a wait another threshold on `counter`.
    kBefore,  // Adds a wait.
    kAfter,
    kRemove,
    kDropDelay,  // Clears half number `limit` of a delay.
  };

  Kind kind = Kind::kSet;
  uint32_t instruction = 0;
  Counter counter = Counter::kLoad;
  int limit = Waits::kNone;

  bool operator==(const Edit&) const = default;
};

// What some edits together make of one instruction.
struct Edited {
  Waits before;
  Waits after;
  std::optional<Waits> waits;  // In place of its own.
  std::optional<Delay> delay;
  bool removed = false;
};

std::map<uint32_t, Edited> CombineEdits(const Program& program, std::span<const Edit> edits);

}  // namespace wavecnt
