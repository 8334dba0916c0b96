// What a report can say about the code of a binary, which has no text: its disassembly and its source lines.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/bytes.h"
#include "kernel/origins.h"
#include "models/target.h"

namespace wavecnt {

struct CodeSection {
  uint32_t index = 0;  // In the object.
  uint64_t base = 0;
  std::string_view bytes;
};

// It reads nothing until it is asked. Only one thread may use it at a time.
class MachineCode {
 public:
  // The first section is number 1 in an address.
  MachineCode(Bytes object, std::vector<CodeSection> sections, const Target& target, std::string features);
  ~MachineCode();

  std::string Disassemble(uint64_t address);

  // From DWARF. Debug information that is damaged gives none.
  std::optional<Origin> OriginAt(uint64_t address);

 private:
  class Disassembly;
  class LineTables;

  Bytes object_;
  std::vector<CodeSection> sections_;
  Target target_;
  std::string features_;
  std::unique_ptr<Disassembly> disassembly_;
  std::unique_ptr<LineTables> lines_;
  bool lines_are_damaged_ = false;
};

}  // namespace wavecnt
