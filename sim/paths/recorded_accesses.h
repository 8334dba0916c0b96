// Turns the addresses that the emulator's lanes have into what the instruction touches.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "emulator/memory/addresses.h"
#include "sim/accesses.h"

namespace wavecnt::inline sim {

class RecordedAccesses {
 public:
  RecordedAccesses(const Target& target, const Timing& timing) : target_(target), timing_(timing) {}

  // Scratch starts at address 0, since it is not yet known whose it is.
  Access Of(const Operation& op, const AccessAddresses& where);

  // All that have been made, each of which takes some hundreds of bytes.
  size_t patterns_made() const { return patterns_made_; }

 private:
  Access InLds(const Operation& op, const AccessAddresses& where);
  Access InMemory(const Operation& op, const AccessAddresses& where);
  template <typename Make>
  std::shared_ptr<const AccessPattern> PatternOf(const LaneAddresses& lanes, uint64_t kind, const Make& make);

  const Target& target_;
  const Timing& timing_;
  absl::flat_hash_map<std::tuple<uint64_t, uint64_t, uint64_t>, std::shared_ptr<const AccessPattern>> patterns_;
  size_t patterns_made_ = 0;
};

}  // namespace wavecnt::inline sim
