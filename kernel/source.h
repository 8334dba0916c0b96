// The user's text, and places in it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/input_error.h"

namespace wavecnt::inline kernel {

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

enum class Encoding : uint8_t { kBytes, kUtf8WithMark, kUtf16LittleEndian, kUtf16BigEndian };

struct SourceFile {
  std::string path;
  std::string text;  // Without a byte-order mark, and in UTF-8 if it was UTF-16. Otherwise the bytes as they were.
  Encoding encoding = Encoding::kBytes;
};

// The bytes of a file, or of standard input for "-". Throws InputError.
std::string ReadFileBytes(const std::string& path);

// Throws InputError if the bytes are not text.
SourceFile DecodeSource(std::string path, std::string bytes);
std::string EncodeSource(std::string_view text, Encoding encoding);

// Where a statement is written: in a macro, that is a line of its body.
struct SourceLocation {
  uint32_t file = 0;
  uint32_t offset = 0;  // Of the line's first byte that is not space or comment.
  uint32_t line = 0;
  uint32_t expansion = 0;  // What produced the statement; 0 for none.
};

// What stands between two statements that other settings may assemble differently. Each includes the one before.
enum class Variance : uint8_t {
  kNone,
  kConditional,  // An .if or #if, or a name that one of them or a flag defines.
  kSwitch,       // ... that a symbol decides, and that may add or take away instructions.
};

// Offsets of a statement in its file. A block comment can spread it over several lines.
struct StatementExtent {
  size_t line_begin = 0;
  size_t begin = 0;
  size_t end = 0;
  size_t line_end = 0;   // Past any comment that follows.
  std::string code;      // From `begin` to `end`, without the comments...
  std::string comments;  // ... which are here.
};

struct Expansion {
  std::string name;  // Of the macro, or ".rept", ".irp", ".irpc" or ".include".
  SourceLocation site;
  std::string comment;  // At the site, if it holds an annotation.
};

struct Sources {
  enum class Format : uint8_t { kAssembly, kListing, kBinary };

  Format format = Format::kAssembly;
  bool has_variance = false;
  std::vector<std::string> notes;  // For the user, about how the input was read.
  std::deque<SourceFile> files;    // The main file first.
  std::vector<Expansion> expansions{1};
  std::set<std::string, std::less<>> macro_names;
  // The lines of the main file that the C preprocessor changed, each with whether that gave it a label.
  std::map<uint32_t, bool> substituted_lines;
  std::vector<std::string> data_files;  // Of .incbin.
  // Of a text that is being repaired: for the lines of its instructions, those of the input, which messages name.
  std::vector<uint32_t> input_lines;

  const std::string& Path(SourceLocation location) const { return files[location.file].path; }

  std::vector<std::string> Paths() const;
  // The whole line, without its end.
  std::string_view Line(SourceLocation location) const;

  // What its first line has of the statement: no labels before it and no comment after it.
  std::string_view Statement(SourceLocation location) const;

  StatementExtent Extent(SourceLocation location) const;
  // From 1, in bytes.
  uint32_t Column(SourceLocation location) const;

  // Also names the outermost use of the macro that the location lies in.
  InputError Error(SourceLocation location, std::string_view message) const;
};

}  // namespace wavecnt::inline kernel
