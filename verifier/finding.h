// A fault, and what cures it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/program.h"
#include "models/counters.h"
#include "models/delays.h"
#include "models/rules.h"
#include "verifier/edit.h"

namespace wavecnt {

// What to put before the instruction of a finding.
struct Repair {
  Waits waits;
  int wait_states = 0;
  int vector_nops = 0;
  std::vector<std::string> instructions;
  std::vector<DelayId> delays;  // All that the instruction needs, with those it already has.

  bool empty() const {
    return waits.empty() && wait_states == 0 && vector_nops == 0 && instructions.empty() && delays.empty();
  }

  // Makes this cure what `other` does too.
  void Merge(const Repair& other) {
    waits.Require(other.waits);
    wait_states = std::max(wait_states, other.wait_states);
    vector_nops = std::max(vector_nops, other.vector_nops);
    if (other.instructions.size() > instructions.size()) instructions = other.instructions;
    for (const DelayId id : other.delays) MergeDelayId(delays, id);
  }
};

// Instructions that run one after the other, both ends included.
struct Stretch {
  uint32_t first = 0;
  uint32_t last = 0;
};

// The cycles that one wave would save, in the simulator.
struct Cost {
  double cycles = 0;
  bool per_iteration = false;
};

struct Finding {
  Rule rule = Rule::kUnchecked;
  Severity severity = Severity::kError;
  uint32_t function = 0;
  uint32_t instruction = 0;
  uint32_t producer = kNowhere;
  RegisterRange registers = {};
  std::string_view hazard = {};
  std::string message = {};
  std::string producer_note = {};
  std::vector<Stretch> route = {};  // From the producer, or else from the function's entry.
  Repair repair = {};
  std::vector<Edit> edits = {};  // In place of a repair, where the cure takes something away.
  std::optional<Cost> cost = {};
};

}  // namespace wavecnt
