#include "kernel/text/code_layout.h"

#include <algorithm>
#include <optional>

#include "kernel/mc/decoder.h"
#include "kernel/text/assemble_line.h"

namespace wavecnt::inline kernel {
namespace {

constexpr uint64_t kMaxDataBytes = uint64_t{64} << 20;

constexpr uint64_t kLongestDecodedFill = 4096;
constexpr uint64_t kMostFillNops = 64;  // More than any hazard counts.

bool SameStatement(const SourceLocation& a, const SourceLocation& b) {
  return a.file == b.file && a.offset == b.offset && a.expansion == b.expansion;
}

}  // namespace

void CodeLayout::SwitchSection(const void* section, uint32_t subsection, bool executable) {
  const uint32_t number = section_numbers_.try_emplace(section, section_numbers_.size() + 1).first->second;
  const auto [entry, is_new] = subsections_.try_emplace({number, subsection});
  current_ = &entry->second;
  if (!is_new) return;
  current_->executable = executable;
  current_->start = current_->next_address = SectionStart(number) + starts_[entry->first];
}

std::optional<SubsectionStarts> CodeLayout::CorrectedStarts() const {
  SubsectionStarts starts;
  uint64_t next = 0;
  for (const auto& [key, subsection] : subsections_) {
    if (!SameSection(next, subsection.start)) next = SectionStart(key.first);
    starts[key] = static_cast<uint32_t>(next);
    next += subsection.next_address - subsection.start;
    if (static_cast<uint32_t>(next) > kMaxSectionBytes) throw StatementError("the section grows past 2 GiB");
  }
  const auto is_right = [&](const auto& entry) { return starts_.at(entry.first) == entry.second; };
  return std::ranges::all_of(starts, is_right) ? std::nullopt : std::optional(starts);
}

bool CodeLayout::IsAtEntry() const {
  const std::string& name = labels_.back().name;
  return current_->next_address == SectionStart(SectionOf(current_->start)) || functions_.contains(name);
}

std::set<std::string> CodeLayout::MarkedSymbols() const {
  std::set<std::string> names(functions_.begin(), functions_.end());
  names.insert(globals_.begin(), globals_.end());
  return names;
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
  const bool continues = !data.empty() && !data.back().place.is_fill &&
                         SameStatement(data.back().place.location, place.location) &&
                         data.back().place.address + data.back().size == place.address;
  return continues ? data.back() : data.emplace_back(Data{.place = place, .bytes = {}});
}

void CodeLayout::AddData(std::string_view bytes, uint64_t repeat) {
  if (!InCode() || bytes.empty()) return;
  CountData(std::min(repeat, kMaxDataBytes + 1) * bytes.size());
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

void CodeLayout::AddFill(std::string_view pattern, uint64_t size) {
  if (size == 0) return;
  const Instruction place = {.address = current_->next_address, .location = location_(), .mode = {}, .is_fill = true};
  if (pattern.empty()) {
    current_->nop_fills.push_back({place, {}, size});
  } else {
    Data& data = current_->data.emplace_back(Data{place, {}, size});
    while (size <= kLongestDecodedFill && data.bytes.size() < size)
      data.bytes += pattern.substr(0, size - data.bytes.size());
    CountData(data.bytes.size());
  }
  Skip(size);
}

void CodeLayout::Align(uint64_t alignment, std::string_view fill, uint64_t most) {
  if (!InCode()) return;
  const uint64_t size = (0 - current_->next_address) & (alignment - 1);
  if (most == 0 || size <= most) AddFill(fill, size);
  if (alignment > 4) alignments_.push_back(current_->next_address);
}

void CodeLayout::MoveTo(uint32_t offset, char fill) {
  if (!InCode()) return;
  const auto here = static_cast<uint32_t>(current_->next_address);
  if (offset < here) throw StatementError("this .org would move backwards");
  PadBy(offset - here, {&fill, 1});
}

void CodeLayout::PadBy(uint64_t size, std::string_view pattern) {
  if (!InCode()) return;
  AddFill(pattern, size);
  if (!pattern.empty()) alignments_.push_back(current_->next_address);
  fixed_addresses_.emplace_back(current_->next_address, location_());
}

void CodeLayout::CountData(uint64_t size) {
  data_bytes_ += size;
  if (data_bytes_ > kMaxDataBytes) throw StatementError("there is more than 64 MiB of data among the code");
}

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

namespace {

// Any of the words after one that does not decode may start an instruction, and so be a jump that an edit would break.
void NoteHiddenDistances(std::string_view words, const Instruction& first, Decoder& decoder, Program& program) {
  constexpr uint8_t kScalarFormats = 0xb;
  for (size_t at = 0; at + 4 <= words.size(); at += 4) {
    const bool is_scalar = static_cast<uint8_t>(words[at + 3]) >> 4 == kScalarFormats;
    const Operation* op = is_scalar ? decoder.Decode(words.substr(at, 4)) : nullptr;
    if (op == nullptr || (!op->HasBranchOffset() && op->action.function != ScalarFunction::kGetPc)) continue;
    program.link->skipped_distances.push_back(
        {op->HasBranchOffset() ? SkippedDistance::Kind::kBranch : SkippedDistance::Kind::kGetPc, first.location,
         op->HasBranchOffset() ? static_cast<int16_t>(op->immediate) : 0, first.address + at + 4, true});
  }
}

}  // namespace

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
      if (lost)
        NoteHiddenDistances(std::string_view(bytes).substr(address - start, end - address), instruction, decoder,
                            program);
      address = lost ? end : instruction.NextAddress();
    }
  }
  runs_.push_back({start, std::move(bytes)});
}

// The nops that fill up to an alignment are wait states like any others, if control runs through them.
void CodeLayout::AddNopFills(std::span<const Data> fills, Program& program,
                             const std::function<bool(uint64_t)>& is_branch_target) {
  std::vector<Instruction>& instructions = program.instructions;
  const auto count = std::ssize(instructions);
  const Operation* nop = nullptr;
  uint64_t runs_to = 0;
  for (const Data& fill : fills) {
    const uint64_t address = fill.place.address;
    const auto after = std::ranges::lower_bound(instructions.begin(), instructions.begin() + count, address, {},
                                                &Instruction::address);
    const bool follows = after != instructions.begin() && std::prev(after)->NextAddress() == address &&
                         std::prev(after)->op->CanFallThrough();
    if (address % 4 != 0 || (!follows && address != runs_to && !is_branch_target(address))) continue;
    if (nop == nullptr) nop = program.Add(AssembleLine(program.target, "s_nop 0"));
    for (uint64_t offset = 0; offset < std::min(fill.size, 4 * kMostFillNops); offset += 4) {
      Instruction& instruction = instructions.emplace_back(fill.place);
      instruction.op = nop;
      instruction.address += offset;
    }
    runs_to = address + fill.size;
  }
  std::ranges::inplace_merge(instructions, instructions.begin() + count, {}, &Instruction::address);
}

void CodeLayout::Finish(Program& program, std::string_view features,
                        const std::function<bool(uint64_t)>& is_branch_target) {
  std::vector<Data> nop_fills;
  std::ranges::stable_sort(labels_, {}, &Label::address);
  std::optional<Decoder> decoder;
  for (auto& [key, section] : subsections_) {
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
    if (program.instructions.empty() && decoded.empty()) {
      program.instructions = std::move(section.instructions);
    } else {
      std::ranges::merge(section.instructions, decoded, std::back_inserter(program.instructions), {},
                         &Instruction::address, &Instruction::address);
    }
    section.instructions = {};
    std::ranges::move(section.nop_fills, std::back_inserter(nop_fills));
  }
  AddNopFills(nop_fills, program, is_branch_target);
  std::ranges::sort(alignments_);
  program.link->alignments = std::move(alignments_);
  program.link->fixed_addresses = std::move(fixed_addresses_);
  program.link->features = features;
  program.link->machine_code =
      std::make_shared<MachineCode>(Bytes(), std::move(runs_), program.target, std::string(features));
  FinishLabels(program);
}

void CodeLayout::FinishLabels(Program& program) {
  for (Label& label : labels_) {
    label.is_function = functions_.contains(label.name);
    label.is_global = globals_.contains(label.name);
    if (const auto size = sizes_.find(label.name); size != sizes_.end()) label.size = size->second;
    if (!label.is_function || program.InstructionAt(label.address) != kNowhere) continue;
    const auto after = std::ranges::lower_bound(program.instructions, label.address, {}, &Instruction::address);
    if (after != program.instructions.begin() && std::prev(after)->NextAddress() > label.address)
      throw program.sources->Error(std::prev(after)->location,
                                   "the function " + label.name + " starts inside this instruction");
  }
  program.labels = std::move(labels_);
  program.PlaceLabels();
}

}  // namespace wavecnt::inline kernel
