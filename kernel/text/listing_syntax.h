// The lines that disassemblers print, each on its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavecnt::inline kernel {

// Where an instruction is and how it is encoded, as far as its line says.
struct Listed {
  std::optional<uint64_t> address;
  std::string bytes;

  bool empty() const { return !address && bytes.empty(); }
};

// From "// 000000001600: C0020002 00000000" or "; be800303". Other comments may stand before it.
Listed ListedInComment(std::string_view comment);

// "=> 0x00007ffdfc575608 <name+8>:  s_branch 3  # 0x7ffdfc575618", perhaps with the bytes before the mnemonic.
struct DebuggerLine {
  Listed listed;
  std::string_view symbol;
  std::string_view code;
};
std::optional<DebuggerLine> ParseDebuggerLine(std::string_view line);

// From "0000000000001600 <name>:" or "<name>:". Before LLVM 10 there were no brackets.
std::optional<std::string_view> SymbolOn(std::string_view line);

inline constexpr std::string_view kSectionHeading = "Disassembly of section ";
bool IsFileHeading(std::string_view line);

// By the family of its mnemonic. That tells code from whatever else a log holds.
bool LooksLikeInstruction(std::string_view code);

// Whether it opens, or is a line of, the intermediate code that a shader compiler prints before the disassembly.
bool IsIntermediateCode(std::string_view code);

// Removes the first line from the text, and returns it trimmed.
std::string_view TakeLine(std::string_view& text);

}  // namespace wavecnt::inline kernel
