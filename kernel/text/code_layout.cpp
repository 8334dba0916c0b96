#include "kernel/text/code_layout.h"

#include <algorithm>
#include <optional>

#include "kernel/mc/decoder.h"

namespace wavecnt {
namespace {

constexpr uint64_t kMaxDataBytes = uint64_t{64} << 20;

bool SameStatement(const SourceLocation& a, const SourceLocation& b) {
  return a.file == b.file && a.offset == b.offset && a.expansion == b.expansion;
}

}  // namespace

void CodeLayout::SwitchSection(std::string_view name, bool executable) {
  Section*& section = by_name_[std::string(name)];
  if (section == nullptr) {
    section = &sections_.emplace_back();
    section->executable = executable;
    section->next_address = SectionStart(sections_.size());
  }
  current_ = section;
}

uint64_t CodeLayout::AddLabel(std::string_view name) {
  labels_.push_back({.name = std::string(name), .address = current_->next_address});
  return current_->next_address;
}

void CodeLayout::MarkSymbol(std::string_view name, bool is_function) {
  (is_function ? functions_ : globals_).emplace(std::string(name));
}

CodeLayout::Data& CodeLayout::DataHere() {
  Instruction place = place_();
  place.address = current_->next_address;
  std::vector<Data>& data = current_->data;
  const bool continues = !data.empty() && SameStatement(data.back().place.location, place.location) &&
                         data.back().place.address + data.back().size == place.address;
  return continues ? data.back() : data.emplace_back(Data{.place = place, .bytes = {}});
}

void CodeLayout::AddData(std::string_view bytes, uint64_t repeat) {
  if (!InCode() || bytes.empty()) return;
  data_bytes_ += std::min(repeat, kMaxDataBytes + 1) * bytes.size();
  if (data_bytes_ > kMaxDataBytes) throw StatementError("there is more than 64 MiB of data among the code");
  Data& data = DataHere();
  if (data.bytes.size() == data.size) {
    for (uint64_t copy = 0; copy < repeat; ++copy) data.bytes += bytes;
  }
  data.size += repeat * bytes.size();
  Skip(repeat * bytes.size());
}

void CodeLayout::AddUnknownData(uint64_t size) {
  if (!InCode()) return;
  Data& data = DataHere();
  data.bytes.clear();
  data.size += size;
  Skip(size);
}

void CodeLayout::Align(uint64_t alignment) { Skip((0 - current_->next_address) & (alignment - 1)); }

void CodeLayout::Skip(uint64_t size) {
  if (static_cast<uint32_t>(current_->next_address) + size > kMaxSectionBytes) {
    throw StatementError("the section grows past 2 GiB");
  }
  current_->next_address += size;
}

uint64_t CodeLayout::AddInstruction(const Operation* op) {
  current_->executable = true;
  Instruction& instruction = current_->instructions.emplace_back(place_());
  instruction.op = op;
  instruction.address = current_->next_address;
  Skip(op->size);
  return instruction.address;
}

// After a word that does not decode, what follows may be the rest of it, so nothing more is decoded until a label.
void CodeLayout::DecodeRun(std::span<const Data> run, Decoder& decoder, Program& program,
                           std::vector<Instruction>& decoded) {
  std::string bytes;
  for (const Data& data : run) bytes += data.bytes;
  const uint64_t start = run.front().place.address;
  uint64_t address = start;
  bool lost = bytes.empty() || start % 4 != 0;
  for (const Data& data : run) {
    if (!bytes.empty() && std::ranges::binary_search(labels_, address, {}, &Label::address)) lost = address % 4 != 0;
    const uint64_t end = data.place.address + data.size;
    while (address < end) {
      Instruction& instruction = decoded.emplace_back(data.place);
      instruction.is_data = true;
      instruction.inside_data = address != data.place.address;
      instruction.address = address;
      instruction.op = lost ? nullptr : decoder.Decode(std::string_view(bytes).substr(address - start));
      lost = instruction.op == nullptr;
      if (lost) instruction.op = program.Unknown(std::min<uint64_t>(end - address, 4));
      address = lost ? end : instruction.NextAddress();
    }
  }
  runs_.push_back({start, std::move(bytes)});
}

void CodeLayout::Finish(Program& program, std::string_view features) {
  std::ranges::stable_sort(labels_, {}, &Label::address);
  std::optional<Decoder> decoder;
  for (Section& section : sections_) {
    std::vector<Instruction> decoded;
    for (std::span<const Data> data = section.data; !data.empty();) {
      size_t length = 1;
      while (length < data.size() && !data[length].bytes.empty() && !data[length - 1].bytes.empty() &&
             data[length].place.address == data[length - 1].place.address + data[length - 1].size) {
        ++length;
      }
      if (!decoder) decoder.emplace(program, features);
      DecodeRun(data.first(length), *decoder, program, decoded);
      data = data.subspan(length);
    }
    std::ranges::merge(section.instructions, decoded, std::back_inserter(program.instructions), {},
                       &Instruction::address, &Instruction::address);
    section.instructions = {};
  }
  program.link->machine_code =
      std::make_shared<MachineCode>(Bytes(), std::move(runs_), program.target, std::string(features));
  FinishLabels(program);
}

void CodeLayout::FinishLabels(Program& program) {
  for (Label& label : labels_) {
    label.is_function = functions_.contains(label.name);
    label.is_global = globals_.contains(label.name);
  }
  program.labels = std::move(labels_);
  program.PlaceLabels();
}

}  // namespace wavecnt
