// Does to a code object what the linker and the runtime's loader would: places its sections, and fills in addresses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wavecnt::inline kernel {

inline constexpr uint64_t kMostImageBytes = uint64_t{256} << 20;
inline constexpr const char* kImageIsTooLarge = "the code and data take more than 256 MiB, the limit for a run";

// The symbols that an object does not define follow the largest image, with this much room each.
inline constexpr uint64_t kMissingSymbolBytes = uint64_t{64} << 10;

struct LoadedObject {
  std::string bytes;
  uint64_t first_writable = UINT64_MAX;
  std::vector<uint64_t> code_sections;       // Their offsets, in the order in which a Program numbers them.
  std::vector<std::string> missing_symbols;  // In the order of their addresses.
};

struct PlacedSymbol {
  std::string_view name;
  uint64_t offset = 0;
};

// `base` is the address of the first byte. Sections that hold a symbol whose name starts with `wanted_prefix` are
// loaded whatever their flags, and `wanted` receives those symbols, which point into `object`. Throws StatementError.
LoadedObject LoadObject(std::string_view object, uint64_t base, std::string_view wanted_prefix = {},
                        std::vector<PlacedSymbol>* wanted = nullptr);

}  // namespace wavecnt::inline kernel
