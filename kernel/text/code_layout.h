// Collects instructions, data and labels by section, gives them addresses, and at the end lays them into a Program.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kernel/binary/machine_code.h"
#include "kernel/mc/assembler.h"
#include "kernel/program.h"

namespace wavecnt::inline kernel {

class Decoder;

// The offset of each subsection, by its section's number and its own.
using SubsectionStarts = std::map<std::pair<uint32_t, uint32_t>, uint64_t>;

class CodeLayout : public SectionSink {
 public:
  // `place` gives the location and annotation of the statement being read, as an instruction with nothing else set.
  // Where a subsection starts depends on text that may come after it, so `starts` are those of an earlier reading.
  explicit CodeLayout(std::function<Instruction()> place, std::function<SourceLocation()> location,
                      SubsectionStarts starts = {})
      : place_(std::move(place)), location_(std::move(location)), starts_(std::move(starts)) {}
  // For instructions alone.
  CodeLayout() : CodeLayout([] { return Instruction(); }, [] { return SourceLocation(); }) {}

  void SwitchSection(const void* section, uint32_t subsection, bool executable) override;
  uint64_t AddLabel(std::string_view name) override;
  void MarkSymbol(std::string_view name, bool is_function) override;
  void AddData(std::string_view bytes, uint64_t repeat) override;
  void AddUnknownData(uint64_t size) override;
  void Align(uint64_t alignment, std::string_view fill, uint64_t most) override;
  void MoveTo(uint32_t offset, char fill) override;
  void PadBy(uint64_t size, std::string_view pattern) override;

  // Returns its address.
  uint64_t AddInstruction(const Operation* op);
  void Skip(uint64_t size);
  uint64_t next_address() const { return current_->next_address; }
  // Tells the present one from the others.
  uint64_t subsection() const { return reinterpret_cast<uintptr_t>(current_); }
  void MarkLastLabelNumbered() { labels_.back().is_numbered = true; }
  bool InCode() const { return current_->executable; }

  // Whether the label that was last added opens a function, so that nothing before it leads there.
  bool IsAtEntry() const;

  // Nothing if every subsection follows the one before, as it must for Finish.
  std::optional<SubsectionStarts> CorrectedStarts() const;
  // The functions and global symbols.
  std::set<std::string> MarkedSymbols() const;
  void AddLabelAt(std::string name, uint64_t address) {
    labels_.push_back({.name = std::move(name), .address = address});
  }
  void SetSize(const std::string& name, uint64_t size) { sizes_[name] = size; }
  // Data among the code is decoded as instructions.
  // `is_branch_target` says which labels before an alignment lead into its fill.
  void Finish(Program& program, std::string_view features, const std::function<bool(uint64_t)>& is_branch_target);

 private:
  struct Data {
    Instruction place;
    std::string bytes;  // Empty if they are not known.
    uint64_t size = 0;
  };

  struct Subsection {
    bool executable = false;
    uint64_t start = 0;
    uint64_t next_address = 0;
    std::vector<Instruction> instructions;
    std::vector<Data> data;
    std::vector<Data> nop_fills;
  };

  Data& DataHere();
  void CountData(uint64_t size);
  void AddFill(std::string_view pattern, uint64_t size);
  static void AddNopFills(std::span<const Data> fills, Program& program,
                          const std::function<bool(uint64_t)>& is_branch_target);
  void DecodeRun(std::span<const Data> run, Decoder& decoder, Program& program, std::vector<Instruction>& decoded);
  void FinishLabels(Program& program);

  std::function<Instruction()> place_;
  std::function<SourceLocation()> location_;
  SubsectionStarts starts_;
  std::map<SubsectionStarts::key_type, Subsection> subsections_;
  absl::flat_hash_map<const void*, uint32_t> section_numbers_;
  Subsection* current_ = nullptr;
  std::vector<Label> labels_;
  std::vector<CodeRun> runs_;
  absl::flat_hash_set<std::string> functions_;
  absl::flat_hash_set<std::string> globals_;
  absl::flat_hash_map<std::string, uint64_t> sizes_;
  std::vector<uint64_t> alignments_;
  std::vector<std::pair<uint64_t, SourceLocation>> fixed_addresses_;
  uint64_t data_bytes_ = 0;
};

}  // namespace wavecnt::inline kernel
