// All that a loader sees of a code object, as plain data: sections, symbols, and what refers to what.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecnt::inline kernel {

struct ImageOffset {
  uint32_t section = 0;  // Among those of the image.
  uint64_t offset = 0;

  auto operator<=>(const ImageOffset&) const = default;
};

struct ImageSection {
  std::string name;
  std::string_view flags;  // As .section takes these two.
  std::string_view type;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::string_view bytes;  // Empty if it holds only zeros.
  bool is_code = false;
};

struct ImageSymbol {
  std::string name;
  std::optional<ImageOffset> place;  // None if another object defines it.
  uint64_t size = 0;
  std::string_view type;     // "@function" or "@object", as .type takes it; or empty.
  std::string_view binding;  // The directives for these two; empty for the default.
  std::string_view visibility;
};

// A field that the linker or the loader fills in.
struct ImageReference {
  std::string symbol;  // If it is empty, `place` is what the addend counts from.
  ImageOffset place = {};
  int64_t addend = 0;
  std::string_view modifier = {};  // As "@rel32@lo".
  uint32_t size = 4;
  bool is_relative = false;  // To the field itself.
  bool is_external = false;  // Another object defines its symbol, so `place` means nothing.
};

struct ObjectImage {
  std::string target_id;  // With all its settings.
  int version = 0;        // Of the code object's format.
  bool is_linked = false;
  std::vector<ImageSection> sections;  // Without those that a linker makes.
  std::vector<ImageSymbol> symbols;
  std::map<ImageOffset, ImageReference> references;
  std::map<uint64_t, ImageReference> offset_table;  // The GOT, by address.
  std::string_view only_metadata;                   // The body of its notes, if they are just one of metadata.
  bool has_debug_information = false;

  // Of an address in a linked object. It may be the end of its section.
  std::optional<ImageOffset> PlaceOf(uint64_t address) const;
};

// It points into `object`. Throws StatementError for what no assembly could give again.
ObjectImage ReadImage(std::string_view object);

}  // namespace wavecnt::inline kernel
