// Compares what two runs have stored, with a tolerance for floats.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/run/element_types.h"

namespace wavecnt::inline driver {

// The parts of one buffer that either run has written, in granules of kBytes.
struct StoredValues {
  static constexpr size_t kBytes = 8;

  std::vector<int64_t> places;  // Of each granule, in bytes from the pointer.
  std::vector<uint8_t> before;
  std::vector<uint8_t> after;
  std::vector<bool> is_written;  // For each byte.
};

struct ValueRules {
  const ElementType* type = nullptr;  // If it is not known, the values pass if they do as any float that they may be.
  bool may_be_float = false;          // The kernel does arithmetic on floats,
  bool may_be_double = false;         // ... and on doubles.
  std::optional<double> tolerance;    // In percent.
};

struct ValueDifference {
  size_t differing = 0;
  size_t values = 0;
  int64_t first_byte = 0;
  std::string before;
  std::string after;
};

std::optional<ValueDifference> CompareStoredValues(const StoredValues& stored, const ValueRules& rules);

}  // namespace wavecnt::inline driver
