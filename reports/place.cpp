#include "reports/place.h"

#include <fmt/core.h>

#include "kernel/wording.h"

namespace wavecnt::inline reports {

std::string Place::Number() const { return address ? fmt::format("{:#x}", *address) : std::to_string(line); }

std::string Place::Name() const {
  return address ? Number() : "line " + Number() + (path.empty() ? "" : " of " + path);
}

Place PlaceOf(const Program& program, uint32_t instruction) {
  if (program.is_binary()) {
    Origin origin = OriginOf(program, instruction).value_or(Origin());
    return {SectionOf(program.instructions[instruction].address), program.AddressOf(instruction),
            std::move(origin.path), origin.line};
  }
  const SourceLocation location = program.instructions[instruction].location;
  return {.path = location.file == 0 ? "" : program.sources->Path(location), .line = location.line};
}

}  // namespace wavecnt::inline reports
