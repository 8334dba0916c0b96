#include "kernel/binary/inlined_calls.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include "kernel/binary/dwarf_cursor.h"

namespace wavecnt::inline kernel {
namespace {

namespace dwarf = llvm::dwarf;

struct Attribute {
  uint64_t name = 0;
  uint64_t form = 0;
  uint64_t value = 0;
};

struct Abbreviation {
  uint64_t tag = 0;
  bool has_children = false;
  std::vector<Attribute> attributes;
};

// Units may share their tables, and attributes may take no bytes, so a small section could stand for any work.
class Budget {
 public:
  explicit Budget(const DebugSections& sections)
      : left_(16 * (sections.info.size() + sections.abbreviations.size() + sections.ranges.size() +
                    sections.old_ranges.size())) {}
  void Spend() { ExpectOfDwarf(left_-- > 0); }

 private:
  uint64_t left_;
};

class InfoUnit {
 public:
  InfoUnit(DwarfCursor& section, const DebugSections& sections, const LineRows& lines, Budget& budget,
           InlinedCalls& found)
      : sections_(sections),
        lines_(lines),
        budget_(budget),
        found_(found),
        entries_(section.TakeUnit(offset_size_)),
        version_(entries_.Number(2)) {
    ExpectOfDwarf(version_ >= 2 && version_ <= 5);
    const uint64_t type = version_ == 5 ? entries_.Number(1) : uint64_t{dwarf::DW_UT_compile};
    if (version_ == 5) address_size_ = entries_.Number(1);
    DwarfCursor table = DwarfCursor::At(sections.abbreviations, entries_.Number(offset_size_));
    if (version_ < 5) address_size_ = entries_.Number(1);
    if (type != dwarf::DW_UT_compile) entries_ = {};
    while (const uint64_t code = table.Leb()) {
      Abbreviation& abbreviation = abbreviations_[code] = {table.Leb(), table.Number(1) != 0, {}};
      budget_.Spend();
      for (Attribute next = {table.Leb(), table.Leb()}; next.name != 0; next = {table.Leb(), table.Leb()}) {
        budget_.Spend();
        if (next.form == dwarf::DW_FORM_implicit_const) next.value = table.Leb(true);
        abbreviation.attributes.push_back(next);
      }
    }
  }

  void Run() {
    std::vector<std::optional<uint32_t>> enclosing = {std::nullopt};
    while (!entries_.rest.empty() && !enclosing.empty()) {
      const uint64_t code = entries_.Leb();
      if (code == 0) {
        enclosing.pop_back();
        continue;
      }
      const auto abbreviation = abbreviations_.find(code);
      ExpectOfDwarf(abbreviation != abbreviations_.end());
      values_ = abbreviation->second.attributes;
      for (Attribute& attribute : values_) Read(attribute);
      const uint64_t tag = abbreviation->second.tag;
      if (tag == dwarf::DW_TAG_compile_unit) Open();
      const std::optional<uint32_t> call =
          tag == dwarf::DW_TAG_inlined_subroutine ? AddCall(enclosing.back()) : enclosing.back();
      if (abbreviation->second.has_children) enclosing.push_back(call);
    }
  }

 private:
  void Read(Attribute& attribute) {
    budget_.Spend();
    const dwarf::FormParams sizes = {static_cast<uint16_t>(version_), static_cast<uint8_t>(address_size_),
                                     offset_size_ == 8 ? dwarf::DWARF64 : dwarf::DWARF32};
    ExpectOfDwarf(attribute.form <= UINT16_MAX);
    switch (const auto form = static_cast<dwarf::Form>(attribute.form)) {
      case dwarf::DW_FORM_implicit_const:
        return;
      case dwarf::DW_FORM_string:
        entries_.Take(entries_.rest.find('\0') + 1);
        return;
      case dwarf::DW_FORM_block:
      case dwarf::DW_FORM_exprloc:
        entries_.Take(entries_.Leb());
        return;
      case dwarf::DW_FORM_block1:
      case dwarf::DW_FORM_block2:
      case dwarf::DW_FORM_block4:
        entries_.Take(entries_.Number(form == dwarf::DW_FORM_block1 ? 1 : form == dwarf::DW_FORM_block2 ? 2 : 4));
        return;
      default:
        const std::optional<uint8_t> size = dwarf::getFixedFormByteSize(form, sizes);
        attribute.value = size ? entries_.Number(*size) : entries_.Leb();
    }
  }

  const Attribute* Find(uint64_t name) const {
    const auto found = std::ranges::find(values_, name, &Attribute::name);
    return found == values_.end() ? nullptr : &*found;
  }
  uint64_t ValueOf(uint64_t name) const { return Find(name) == nullptr ? 0 : Find(name)->value; }

  uint64_t Indexed(uint64_t index) const {
    return DwarfCursor::At(sections_.addresses, address_base_ + index * address_size_).Number(address_size_);
  }
  uint64_t AddressOf(const Attribute& attribute) const {
    return attribute.form == dwarf::DW_FORM_addr ? attribute.value : Indexed(attribute.value);
  }

  void Open() {
    address_base_ = ValueOf(dwarf::DW_AT_addr_base);
    range_base_ = ValueOf(dwarf::DW_AT_rnglists_base);
    if (const Attribute* low = Find(dwarf::DW_AT_low_pc)) base_ = AddressOf(*low);
    const auto table = lines_.first_files.find(ValueOf(dwarf::DW_AT_stmt_list));
    ExpectOfDwarf(table != lines_.first_files.end());
    first_file_ = table->second;
  }

  uint32_t AddCall(std::optional<uint32_t> caller) {
    const uint64_t file = first_file_ + ValueOf(dwarf::DW_AT_call_file);
    ExpectOfDwarf(file < lines_.files.size() && found_.calls.size() < kMostDebugEntries);
    found_.calls.push_back({caller, static_cast<uint32_t>(file), static_cast<uint32_t>(ValueOf(dwarf::DW_AT_call_line)),
                            static_cast<uint32_t>(ValueOf(dwarf::DW_AT_call_column))});
    const Attribute* low = Find(dwarf::DW_AT_low_pc);
    const Attribute* high = Find(dwarf::DW_AT_high_pc);
    if (low != nullptr && high != nullptr)
      Cover(AddressOf(*low), high->value + (high->form == dwarf::DW_FORM_addr ? 0 : AddressOf(*low)));
    if (const Attribute* ranges = Find(dwarf::DW_AT_ranges))
      version_ == 5 ? CoverRanges(*ranges) : CoverOldRanges(*ranges);
    return static_cast<uint32_t>(found_.calls.size() - 1);
  }

  // Gives these addresses to the latest call. An inner call is listed after its outer one, and so overwrites it.
  void Cover(uint64_t begin, uint64_t end) {
    if (begin >= end) return;
    auto& innermost = found_.innermost;
    const auto after = innermost.upper_bound(end);
    const std::optional<uint32_t> following = after == innermost.begin() ? std::nullopt : std::prev(after)->second;
    while (after != innermost.begin() && std::prev(after)->first >= begin) innermost.erase(std::prev(after));
    innermost.emplace_hint(innermost.emplace_hint(after, end, following), begin,
                           static_cast<uint32_t>(found_.calls.size() - 1));
  }

  void CoverOldRanges(const Attribute& ranges) {
    DwarfCursor list = DwarfCursor::At(sections_.old_ranges, ranges.value);
    for (uint64_t base = base_;; budget_.Spend()) {
      const uint64_t begin = list.Number(address_size_);
      const uint64_t end = list.Number(address_size_);
      if (begin == 0 && end == 0) return;
      const bool selects_base = begin == UINT64_MAX;
      if (selects_base) {
        base = end;
      } else {
        Cover(base + begin, base + end);
      }
    }
  }

  void CoverRanges(const Attribute& ranges) {
    const uint64_t offset =
        ranges.form != dwarf::DW_FORM_rnglistx
            ? ranges.value
            : range_base_ +
                  DwarfCursor::At(sections_.ranges, range_base_ + ranges.value * offset_size_).Number(offset_size_);
    DwarfCursor list = DwarfCursor::At(sections_.ranges, offset);
    uint64_t base = base_;
    for (uint64_t kind = list.Number(1); kind != dwarf::DW_RLE_end_of_list; kind = list.Number(1)) {
      budget_.Spend();
      const auto take = [&] {
        if (kind == dwarf::DW_RLE_offset_pair) return base + list.Leb();
        return kind < dwarf::DW_RLE_offset_pair ? Indexed(list.Leb()) : list.Number(address_size_);
      };
      const uint64_t begin = take();
      if (kind == dwarf::DW_RLE_base_addressx || kind == dwarf::DW_RLE_base_address) {
        base = begin;
      } else {
        const bool has_length = kind == dwarf::DW_RLE_startx_length || kind == dwarf::DW_RLE_start_length;
        Cover(begin, has_length ? begin + list.Leb() : take());
      }
    }
  }

  const DebugSections& sections_;
  const LineRows& lines_;
  Budget& budget_;
  InlinedCalls& found_;
  uint64_t offset_size_ = 4;
  DwarfCursor entries_;
  uint64_t version_;
  uint64_t address_size_ = 8;
  std::map<uint64_t, Abbreviation> abbreviations_;
  std::vector<Attribute> values_;  // Of the latest entry.
  uint64_t address_base_ = 0;
  uint64_t range_base_ = 0;
  uint64_t base_ = 0;
  uint64_t first_file_ = 0;
};

}  // namespace

InlinedCalls ReadInlinedCalls(const DebugSections& sections, const LineRows& lines) {
  InlinedCalls found;
  Budget budget(sections);
  for (DwarfCursor section = {sections.info}; !section.rest.empty();)
    InfoUnit(section, sections, lines, budget, found).Run();
  return found;
}

}  // namespace wavecnt::inline kernel
