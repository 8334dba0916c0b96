// Changes that a run supposes to have been made to the kernel's source, so that their gain can be timed with no
// compiler. Each leaves the waves' paths and values as they are.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <optional>
#include <tuple>

#include "sim/accesses.h"
#include "sim/lds_layout.h"
#include "sim/strides.h"

namespace wavecnt::inline sim {

struct WhatIf {
  // Memory instructions that take no time, each with how many waves of a workgroup still run it.
  absl::flat_hash_map<uint32_t, uint32_t> dropped = {};
  absl::flat_hash_map<uint32_t, LdsLayout> layouts = {};  // By LDS instruction.
  absl::flat_hash_set<uint32_t> coalesced = {};           // Vector accesses whose lanes lie side by side.
  bool aligns_lds = false;
  std::optional<int64_t> resident_workgroups = {};  // On a unit.
  std::optional<int64_t> grid_workgroups = {};      // Fewer than the grid has, which share all its work.

  bool Drops(uint32_t instruction, uint32_t wave_number) const {
    const auto found = dropped.find(instruction);
    return found != dropped.end() && wave_number >= found->second;
  }
};

// Turns what an instruction touches into what it would touch.
class AccessChanges {
 public:
  AccessChanges(const Program& program, const Timing& timing, const WhatIf& what_if)
      : program_(program), timing_(timing), what_if_(what_if) {}

  Access Of(uint32_t at, Access access);

 private:
  using Pattern = std::shared_ptr<const AccessPattern>;

  Access InLayout(uint32_t at, const LdsLayout& layout, Access access);
  Access Coalesced(Access access);

  const Program& program_;
  const Timing& timing_;
  const WhatIf& what_if_;
  absl::flat_hash_map<Pattern, LaneSpread> spreads_;
  // By the pattern as written, and by what else decides the new one.
  absl::flat_hash_map<std::tuple<Pattern, uint32_t, uint32_t>, Pattern> patterns_;
};

}  // namespace wavecnt::inline sim
