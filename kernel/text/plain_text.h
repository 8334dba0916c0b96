// A text that is to run is assembled a second time, by LLVM alone, since reading it keeps no bytes. That is given the
// plain text: the statements that make code, data and symbols, with nothing left to expand.
//
//   ; 0 12 3                         Where the user wrote it: the file, line and expansion of a SourceLocation.
//   wavecnt.at.4294967304:           A marker, with the address that the Program has for what follows.
//   s_add_u32 s0, s0, 4
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/mc/assembler.h"
#include "kernel/mc/object_assembler.h"
#include "kernel/source.h"

namespace wavecnt::inline kernel {

inline constexpr std::string_view kMarkerPrefix = "wavecnt.at.";

// Each call is for a statement that `assembler` has just accepted, or had no need of. They throw StatementError.
class PlainTextWriter {
 public:
  PlainTextWriter(const Target& target, Assembler& assembler)
      : assembler_(assembler), dual_shares_vgprs_(target.Has(Capability::kDualSharesVgprs)) {}

  void Add(std::string_view statement);
  void AddInstruction(std::string_view statement);
  void AddDirective(std::string_view directive, std::string_view statement);
  // `rest` is what follows the name in the .incbin.
  void AddBinaryFile(const std::string& path, std::string_view rest);

  // Writes what was added since the last call. It has an `address` if it took room among the code.
  void EndStatement(SourceLocation location, std::optional<uint64_t> address);

  std::string Finish() &&;

 private:
  void AddFill(std::string_view directive, std::string_view statement);
  void CountData(uint64_t size);

  Assembler& assembler_;
  bool dual_shares_vgprs_;
  std::string statement_;
  std::string text_;
  uint64_t data_bytes_ = 0;  // Of fills and files, which a few characters can make any number of.
};

// Where the user wrote the statement that has this error. Its line is 0 if that is not known.
SourceLocation LocateInPlainText(std::string_view plain_text, const AssemblyError& error);

}  // namespace wavecnt::inline kernel
