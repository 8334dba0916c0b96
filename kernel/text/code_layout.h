// Collects instructions, data and labels by section, gives them addresses, and at the end lays them into a Program.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernel/binary/machine_code.h"
#include "kernel/mc/assembler.h"
#include "kernel/program.h"

namespace wavecnt {

class Decoder;

class CodeLayout : public SectionSink {
 public:
  // `place` gives the location and annotation of the statement being read, as an instruction with nothing else set.
  explicit CodeLayout(std::function<Instruction()> place) : place_(std::move(place)) {}

  void SwitchSection(std::string_view name, bool executable) override;
  uint64_t AddLabel(std::string_view name) override;
  void MarkSymbol(std::string_view name, bool is_function) override;
  void AddData(std::string_view bytes, uint64_t repeat) override;
  void AddUnknownData(uint64_t size) override;
  void Align(uint64_t alignment) override;

  // Returns its address.
  uint64_t AddInstruction(const Operation* op);
  void Skip(uint64_t size);
  uint64_t next_address() const { return current_->next_address; }
  bool InCode() const { return current_->executable; }

  // Data among the code is decoded as instructions.
  void Finish(Program& program, std::string_view features);

 private:
  struct Data {
    Instruction place;
    std::string bytes;  // Empty if they are not known.
    uint64_t size = 0;
  };

  struct Section {
    bool executable = false;
    uint64_t next_address = 0;
    std::vector<Instruction> instructions;
    std::vector<Data> data;
  };

  Data& DataHere();
  void DecodeRun(std::span<const Data> run, Decoder& decoder, Program& program, std::vector<Instruction>& decoded);
  void FinishLabels(Program& program);

  std::function<Instruction()> place_;
  std::deque<Section> sections_;
  absl::flat_hash_map<std::string, Section*> by_name_;
  Section* current_ = nullptr;
  std::vector<Label> labels_;
  std::vector<CodeRun> runs_;
  absl::flat_hash_set<std::string> functions_;
  absl::flat_hash_set<std::string> globals_;
  uint64_t data_bytes_ = 0;
};

}  // namespace wavecnt
