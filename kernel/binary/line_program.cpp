#include "kernel/binary/line_program.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <algorithm>

#include "kernel/binary/dwarf_cursor.h"

namespace wavecnt::inline kernel {
namespace {

namespace dwarf = llvm::dwarf;

class Unit {
 public:
  Unit(DwarfCursor& section, const DebugSections& sections, LineRows& found) : sections_(sections), found_(found) {
    found.first_files[sections.lines.size() - section.rest.size()] = first_file_;
    program_ = section.TakeUnit(offset_size_);
    const uint64_t version = program_.Number(2);
    ExpectOfDwarf(version >= 2 && version <= 5);
    program_.Take(version == 5 ? 2 : 0);
    DwarfCursor header = {program_.Take(program_.Number(offset_size_))};
    step_ = header.Number(1);
    header.Take(version >= 4 ? 2 : 1);
    line_base_ = (header.Number(1) ^ 128) - 128;
    line_range_ = header.Number(1);
    operand_counts_ = header.Take(header.Number(1) - 1);
    ExpectOfDwarf(line_range_ > 0);
    version == 5 ? ReadNames(header) : ReadOldNames(header);
  }

  void Run() {
    const uint64_t first_special = operand_counts_.size() + 1;
    while (!program_.rest.empty()) {
      const uint64_t opcode = program_.Number(1);
      if (opcode >= first_special) {
        now_.begin += step_ * ((opcode - first_special) / line_range_);
        now_.line += static_cast<uint32_t>(line_base_ + (opcode - first_special) % line_range_);
        Emit();
      } else if (opcode == 0) {
        RunExtended({program_.Take(program_.Leb())});
      } else {
        RunStandard(opcode, first_special);
      }
    }
  }

 private:
  void AddFile(const std::vector<std::string_view>& directories, uint64_t directory, std::string_view name) {
    ExpectOfDwarf(found_.files.size() < kMostDebugEntries);
    found_.files.push_back({directory > 0 && directory < directories.size() ? directories[directory] : "", name});
  }

  void ReadOldNames(DwarfCursor& header) {
    std::vector<std::string_view> directories = {""};
    for (std::string_view name = header.String(); !name.empty(); name = header.String()) directories.push_back(name);
    AddFile(directories, 0, "");  // Files count from 1.
    for (std::string_view name = header.String(); !name.empty(); name = header.String()) {
      AddFile(directories, header.Leb(), name);
      header.Leb();
      header.Leb();
    }
  }

  struct Value {
    uint64_t number = 0;
    std::string_view text = {};
  };

  Value ReadValue(DwarfCursor& header, uint64_t form) const {
    if (form == dwarf::DW_FORM_string) return {0, header.String()};
    if (form == dwarf::DW_FORM_udata) return {header.Leb()};
    if (form == dwarf::DW_FORM_data1 || form == dwarf::DW_FORM_data2)
      return {header.Number(form == dwarf::DW_FORM_data1 ? 1 : 2)};
    if (form == dwarf::DW_FORM_data16) return {0, header.Take(16)};
    ExpectOfDwarf(form == dwarf::DW_FORM_line_strp || form == dwarf::DW_FORM_strp);
    const std::string_view strings = form == dwarf::DW_FORM_strp ? sections_.strings : sections_.line_strings;
    return {0, DwarfCursor::At(strings, header.Number(offset_size_)).String()};
  }

  void ReadNames(DwarfCursor& header) {
    std::vector<std::string_view> directories;
    for (const bool are_files : {false, true}) {
      std::vector<std::pair<uint64_t, uint64_t>> fields(header.Number(1));
      for (auto& [content, form] : fields) {
        content = header.Leb();
        form = header.Leb();
      }
      uint64_t count = header.Leb();
      ExpectOfDwarf(count <= std::min(header.rest.size(), kMostDebugEntries));
      for (; count > 0; --count) {
        Value entry;
        for (const auto& [content, form] : fields) {
          // LLVM can embed the whole source, which is longer than any name.
          const bool is_source = content == dwarf::DW_LNCT_LLVM_source && form == dwarf::DW_FORM_line_strp;
          const Value value = is_source ? Value{header.Number(offset_size_)} : ReadValue(header, form);
          if (content == dwarf::DW_LNCT_path) entry.text = value.text;
          if (content == dwarf::DW_LNCT_directory_index) entry.number = value.number;
        }
        are_files ? AddFile(directories, entry.number, entry.text) : directories.push_back(entry.text);
      }
    }
  }

  void RunExtended(DwarfCursor operation) {
    const uint64_t opcode = operation.Number(1);
    if (opcode == dwarf::DW_LNE_set_address) now_.begin = operation.Number(operation.rest.size());
    if (opcode != dwarf::DW_LNE_end_sequence) return;
    Emit();
    now_ = kStart;
    open_ = {};
  }

  void RunStandard(uint64_t opcode, uint64_t first_special) {
    switch (opcode) {
      case dwarf::DW_LNS_copy:
        return Emit();
      case dwarf::DW_LNS_advance_pc:
        now_.begin += step_ * program_.Leb();
        return;
      case dwarf::DW_LNS_advance_line:
        now_.line += static_cast<uint32_t>(program_.Leb(true));
        return;
      case dwarf::DW_LNS_set_file:
        now_.file = static_cast<uint32_t>(program_.Leb());
        return;
      case dwarf::DW_LNS_set_column:
        now_.column = static_cast<uint32_t>(program_.Leb());
        return;
      case dwarf::DW_LNS_const_add_pc:
        now_.begin += step_ * ((255 - first_special) / line_range_);
        return;
      case dwarf::DW_LNS_fixed_advance_pc:
        now_.begin += program_.Number(2);
        return;
      default:
        for (auto left = static_cast<uint8_t>(operand_counts_[opcode - 1]); left > 0; --left) program_.Leb();
    }
  }

  // A row lasts until the next one.
  void Emit() {
    if (now_.begin > open_.begin && open_.line != 0 && open_.file < found_.files.size() - first_file_) {
      ExpectOfDwarf(found_.rows.size() < kMostDebugEntries);
      found_.rows.push_back(
          {open_.begin, now_.begin, static_cast<uint32_t>(first_file_ + open_.file), open_.line, open_.column});
    }
    if (now_.line != 0) open_ = now_;
    open_.begin = now_.begin;
  }

  static constexpr LineRow kStart = {.file = 1, .line = 1};

  const DebugSections& sections_;
  LineRows& found_;
  size_t first_file_ = found_.files.size();
  DwarfCursor program_;
  uint64_t offset_size_ = 4;
  uint64_t step_ = 1;
  uint64_t line_base_ = 0;
  uint64_t line_range_ = 1;
  std::string_view operand_counts_;
  LineRow now_ = kStart;
  LineRow open_;
};

}  // namespace

LineRows RunLinePrograms(const DebugSections& sections) {
  LineRows found;
  for (DwarfCursor section = {sections.lines}; !section.rest.empty();) Unit(section, sections, found).Run();
  std::ranges::stable_sort(found.rows, {}, &LineRow::begin);
  return found;
}

}  // namespace wavecnt::inline kernel
