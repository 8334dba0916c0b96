// What a kernel's code does with each word of its arguments. Hand-written kernels often have no metadata, or wrong
// metadata. This follows registers only, so it is a guess: it guides messages and made-up data, and never a finding.
#pragma once

#include <cstdint>
#include <map>

#include "kernel/program.h"
#include "support/enum_set.h"

namespace wavecnt::inline analysis {

enum class WordUse : uint8_t {
  kRead,
  kLowAddress,  // It goes into the lower word of a global address.
  kHighAddress,
  kInteger,  // Scalar integer arithmetic takes it as it is.
  kFloat,    // Float arithmetic takes it as it is.
  kDouble,   // ... as the lower word of a double.
};

class ArgumentUses {
 public:
  ArgumentUses(const Program& program, const Function& kernel);

  // By offset.
  const std::map<uint32_t, EnumSet<WordUse>>& words() const { return words_; }
  bool Has(uint32_t offset, WordUse use) const;
  // Each of the two words goes into its own half of an address, and not into the other.
  bool IsPointer(uint32_t offset) const;

 private:
  std::map<uint32_t, EnumSet<WordUse>> words_;
};

}  // namespace wavecnt::inline analysis
