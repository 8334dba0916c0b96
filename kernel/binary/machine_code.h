// What a report can say about code that has no text: its disassembly and its source lines.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/bytes.h"
#include "kernel/origins.h"
#include "models/target.h"

namespace wavecnt::inline kernel {

class Disassembler;
class LineTables;

// A section of a binary, or a run of data directives.
struct CodeRun {
  uint64_t address = 0;  // As the program numbers them.
  Bytes bytes;
  uint32_t section = 0;  // Its index in the object, and its address there.
  uint64_t base = 0;
};

// It reads nothing until it is asked. Only one thread may use it at a time.
class MachineCode {
 public:
  // `runs` are in address order. `object` is empty for text.
  MachineCode(Bytes object, std::vector<CodeRun> runs, const Target& target, std::string features);
  ~MachineCode();

  std::string_view object() const { return object_.view(); }
  // Within the run where `first` lies. Any thread may ask.
  std::string_view BytesBetween(uint64_t first, uint64_t end) const;
  std::string Disassemble(uint64_t address);

  // From DWARF. Debug information that is damaged gives none.
  std::optional<Origin> OriginAt(uint64_t address);

 private:
  const CodeRun& RunAt(uint64_t address) const;

  Bytes object_;
  std::vector<CodeRun> runs_;
  Target target_;
  std::string features_;
  std::unique_ptr<Disassembler> disassembler_;
  std::unique_ptr<LineTables> lines_;
};

}  // namespace wavecnt::inline kernel
