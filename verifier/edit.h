// The one kind of change that cures a finding. fix/placement.h says where it goes and how it is written.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "models/counters.h"
#include "models/delays.h"

namespace wavecnt::inline verifier {

// These five put something before their instruction.
struct AddWait {
  Waits waits;
  bool is_firm = false;  // A looser one might pass the check, and still be wrong.
  bool operator==(const AddWait&) const = default;
};
struct AddWaitStates {
  int count = 0;
  bool operator==(const AddWaitStates&) const = default;
};
struct AddVectorNops {
  int count = 0;
  bool operator==(const AddVectorNops&) const = default;
};
struct AddInstructions {
  std::vector<std::string> lines;
  bool operator==(const AddInstructions&) const = default;
};
struct SetDelays {
  std::vector<DelayId> ids;  // All that the instruction needs, with those it already has.
  bool operator==(const SetDelays&) const = default;
};

// After its instruction, and so before any label that follows.
struct AppendWait {
  Waits waits;
  bool operator==(const AppendWait&) const = default;
};

// A barrier of the whole workgroup, behind these waits. It and the next two are no padding.
struct AddBarrier {
  Waits waits;
  bool is_after = false;  // As AppendWait is.
  bool operator==(const AddBarrier&) const = default;
};

// A write-back or an invalidate, between its waits.
struct AddFence {
  Waits before = {};
  std::vector<std::string> lines = {};
  Waits after = {};
  bool is_after = false;
  bool operator==(const AddFence&) const = default;
};
// Gives an access these, in the place of a narrower scope.
struct SetCacheBits {
  std::string bits;
  bool operator==(const SetCacheBits&) const = default;
};

// These three loosen the instruction itself.
struct SetThreshold {
  Counter counter = Counter::kLoad;
  int limit = Waits::kNone;
  bool operator==(const SetThreshold&) const = default;
};
struct SetDelayHalf {
  int half = 0;
  DelayId id = {};
  bool operator==(const SetDelayHalf&) const = default;
};
struct Remove {
  bool operator==(const Remove&) const = default;
};

struct Edit {
  uint32_t instruction = 0;
  std::variant<AddWait, AddWaitStates, AddVectorNops, AddInstructions, SetDelays, AppendWait, AddBarrier, AddFence,
               SetCacheBits, SetThreshold, SetDelayHalf, Remove>
      change;
  uint32_t earliest = 0;  // What it adds may move up as far as before this instruction.

  template <typename Change>
  const Change* As() const {
    return std::get_if<Change>(&change);
  }
  bool Loosens() const {
    return As<SetThreshold>() != nullptr || As<SetDelayHalf>() != nullptr || As<Remove>() != nullptr;
  }
  bool operator==(const Edit&) const = default;
};

// The `earliest` of an edit that must stay between these two.
inline uint32_t EarliestAfter(uint32_t producer, uint32_t consumer) { return producer < consumer ? producer + 1 : 0; }

}  // namespace wavecnt::inline verifier
