// Picks the instructions out of a listing, whichever tool printed it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/text/line_reader.h"
#include "kernel/text/listing_syntax.h"

namespace wavecnt::inline kernel {

enum class ListingForm : uint8_t {
  kNone,
  kBare,     // Instructions with their encodings, and nothing round them. It may well assemble as it is.
  kObjdump,  // Below its headings, every line is code.
  kDump,     // From a driver, RGA or a debugger: code among much else.
};

// It reads only as many lines as it takes to tell.
ListingForm FormOfListing(std::string_view text);

// What stands before the first instruction of a shader, or of a function in a debugger.
struct DumpHeading {
  std::string name;   // Empty if it has none.
  size_t offset = 0;  // Of its first line.
  bool is_shader = false;
  std::optional<int> wave_size = {};
  std::string asic = {};
};

struct ListedLine {
  Line line;  // With no code, it is there for its comment.
  Listed listed;
  bool opens_section = false;
  std::optional<DumpHeading> heading;
  std::vector<std::string> labels;
};

class ListedLines {
 public:
  ListedLines(const Sources& sources, std::string_view text, ListingForm form)
      : sources_(sources), lines_(sources, 0, text), is_dump_(form != ListingForm::kObjdump) {}

  // The views stay valid until the next call. Throws InputError.
  bool Next(ListedLine& next);

  // The first line that was passed over between two instructions of one shader, or 0.
  uint32_t foreign_line() const { return foreign_line_; }

 private:
  bool ReadLine(Line& line);
  // These two return whether it is an instruction.
  bool AddObjdumpLine(Line& line, Listed& listed);
  bool AddDumpLine(Line& line, Listed& listed);
  void AddDebuggerLine(const DebuggerLine& parsed, const Line& line);
  bool AddHeadingLine(const Line& line);
  void AddLabel(std::string_view name);
  void Open(std::string_view name, size_t offset, bool is_shader);

  const Sources& sources_;
  LineReader lines_;
  bool is_dump_;
  bool in_tables_ = true;  // Of llvm-objdump's, which come before the code.
  bool is_for_host_ = false;
  bool in_intermediate_code_ = false;
  bool after_prompt_ = false;
  ListedLine pending_;  // What the lines since the last instruction have said.
  ListedLine last_;
  std::string last_code_;
  uint64_t repeats_ = 0;
  size_t line_offset_ = 0;
  std::string title_;  // The line before, which may name a shader.
  size_t title_offset_ = 0;
  std::optional<uint64_t> first_address_;
  uint64_t last_address_ = 0;
  uint32_t passed_line_ = 0;
  uint32_t foreign_line_ = 0;
};

}  // namespace wavecnt::inline kernel
