// A fault, and what cures it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/program.h"
#include "models/counters.h"
#include "models/delays.h"
#include "models/rules.h"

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
};

// Instructions that run one after the other, both ends included.
struct Stretch {
  uint32_t first = 0;
  uint32_t last = 0;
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
  std::vector<Stretch> path = {};  // From the producer, or else from the function's entry.
  Repair repair = {};
};

}  // namespace wavecnt
