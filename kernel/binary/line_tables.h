// The source lines of one object, and the calls that they were inlined through, from its DWARF.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "kernel/origins.h"

namespace wavecnt::inline kernel {

class LineTables {
 public:
  // Tables that are damaged say nothing, since the code can be checked without them.
  explicit LineTables(std::string_view object);
  ~LineTables();

  // `section` is its index in the object.
  std::optional<Origin> At(uint32_t section, uint64_t address) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wavecnt::inline kernel
