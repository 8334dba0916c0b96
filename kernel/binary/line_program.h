// Runs the programs of a .debug_line section, of DWARF 2 to 5.
//
// LLVM has a reader for this, but a damaged header can crash it.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace wavecnt::inline kernel {

struct DebugSections {
  std::string_view lines;
  std::string_view line_strings;
  std::string_view strings;
  std::string_view info;
  std::string_view abbreviations;
  std::string_view addresses;
  std::string_view ranges;
  std::string_view old_ranges;  // Before DWARF 5.
};

struct LineFile {
  std::string_view directory;  // Empty for the one that it was compiled in.
  std::string_view name;
};

struct LineRow {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

struct LineRows {
  std::vector<LineFile> files;             // They point into the sections.
  std::vector<LineRow> rows;               // In address order. Code on line 0 counts as the line before it.
  std::map<uint64_t, size_t> first_files;  // Of each table, by its offset in the section.
};

// Throws StatementError.
LineRows RunLinePrograms(const DebugSections& sections);

}  // namespace wavecnt::inline kernel
