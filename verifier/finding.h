// A fault, and what cures it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/missing_links.h"
#include "kernel/program.h"
#include "models/counters.h"
#include "models/delays.h"
#include "models/rules.h"
#include "verifier/edit.h"

namespace wavecnt::inline verifier {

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

// A run of the emulator in which a fault has happened.
struct ShowingRun {
  std::vector<std::string> options;  // With which `run` repeats it.
  GridPoint workgroup = {};          // The first in which it happened.
  std::string made_up = {};          // What the user has not stated of the launch, in words.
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
  std::vector<Edit> edits = {};
  // The cure of a race by a new barrier and its partners. If `edits` are one too, this costs less.
  std::vector<Edit> barriers = {};
  std::vector<Edit> fences = {};  // The cure of a hand-off that needs a cache operation or cache bits, with its waits.
  MissingLinks links = {};        // What that hand-off lacks.
  std::optional<Cost> cost = {};
  // How late the load, or how far behind the wave, must be for the fault to bite, less the usual latency.
  std::optional<int64_t> margin_cycles = {};
  std::optional<ShowingRun> shown_by = {};
  Evidence evidence = Evidence::kEstablished;
  bool is_only_counted = false;  // Since it is disputed.
  bool is_masked = false;        // The cure of an earlier finding would cure it too.

  bool Loosens() const { return std::ranges::any_of(edits, &Edit::Loosens); }
  // The cure, where that is one thing to put between the producer and the instruction.
  template <typename Change>
  void CureWith(Change change) {
    edits = {{instruction, std::move(change), EarliestAfter(producer, instruction)}};
  }
};

// Restates a finding about an edited program as one about its original. `origin` maps the instructions.
inline void Renumber(Finding& finding, std::span<const uint32_t> origin) {
  finding.instruction = origin[finding.instruction];
  if (finding.producer != kNowhere) finding.producer = origin[finding.producer];
  for (Stretch& stretch : finding.route) stretch = {origin[stretch.first], origin[stretch.last]};
  for (Edit& edit : finding.barriers) edit.instruction = origin[edit.instruction];
  for (Edit& edit : finding.fences) edit.earliest = edit.instruction = origin[edit.instruction];
  for (uint32_t* place :
       {&finding.links.drain_before, &finding.links.writeback_before, &finding.links.invalidate_after}) {
    if (*place != kNowhere) *place = origin[*place];
  }
  for (Edit& edit : finding.edits) {
    edit.instruction = origin[edit.instruction];
    if (edit.earliest > 0) edit.earliest = std::min(origin[edit.earliest - 1] + 1, edit.instruction);
  }
}

}  // namespace wavecnt::inline verifier
