#include "kernel/binary/line_tables.h"

#include <filesystem>
#include <map>

#include "kernel/binary/containers.h"
#include "kernel/binary/elf.h"
#include "kernel/binary/inlined_calls.h"
#include "support/little_endian.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

namespace elf = llvm::ELF;

constexpr std::string_view kDebugSectionNoun = "a debug section";
constexpr NamePatterns kSectionNames =
    ".debug_line .debug_line_str .debug_str .debug_info .debug_abbrev .debug_addr .debug_rnglists .debug_ranges";

std::string PlainContents(const Elf& object, const Elf::Elf_Shdr& section) {
  const std::string_view bytes = Contents(object, section);
  if ((section.sh_flags & elf::SHF_COMPRESSED) == 0) return std::string(bytes);
  const std::string_view header = Slice(bytes, 0, sizeof(Elf::Elf_Chdr), kDebugSectionNoun);
  const bool is_zstd = NumberAt<uint32_t>(header, 0, kDebugSectionNoun) == elf::ELFCOMPRESS_ZSTD;
  return std::string(
      Inflate(bytes.substr(header.size()), is_zstd, NumberAt<uint64_t>(header, 8, kDebugSectionNoun)).view());
}

// Every section of a relocatable object starts at 0, so an address of code gets its section's index in its upper half.
void Relocate(const Elf& object, const Elf::Elf_Shdr& relocations, std::string& bytes) {
  const Elf::Elf_Sym_Range symbols = Require(object.symbols(Require(object.getSection(relocations.sh_link))));
  for (const Elf::Elf_Rela& entry : Require(object.relas(relocations))) {
    const size_t size = entry.getType(false) == elf::R_AMDGPU_ABS64 ? 8 : 4;
    Slice(bytes, entry.r_offset, size, kDebugSectionNoun);
    if (entry.getSymbol(false) >= symbols.size()) continue;
    const Elf::Elf_Sym& symbol = symbols[entry.getSymbol(false)];
    const uint64_t value = (uint64_t{symbol.st_shndx} << 32) + symbol.st_value + static_cast<uint64_t>(entry.r_addend);
    bytes.replace(entry.r_offset, size, LittleEndian(value, size));
  }
}

}  // namespace

struct LineTables::State {
  explicit State(const Elf& object) : is_relocatable(object.getHeader().e_type == elf::ET_REL) {
    const Elf::Elf_Shdr_Range headers = Require(object.sections());
    const llvm::StringRef names = Require(object.getSectionStringTable(headers));
    for (uint32_t index = 0; index < headers.size(); ++index) {
      const llvm::StringRef name = Require(object.getSectionName(headers[index], names));
      if (!NameMatches(name, kSectionNames) || sections.contains(name.str())) continue;
      std::string bytes = PlainContents(object, headers[index]);
      const auto* relocations = std::ranges::find_if(headers, [&](const Elf::Elf_Shdr& header) {
        return header.sh_type == elf::SHT_RELA && header.sh_info == index;
      });
      if (is_relocatable && relocations != headers.end()) Relocate(object, *relocations, bytes);
      sections[name.str()] = std::move(bytes);
    }
    const DebugSections debug = {sections[".debug_line"],     sections[".debug_line_str"], sections[".debug_str"],
                                 sections[".debug_info"],     sections[".debug_abbrev"],   sections[".debug_addr"],
                                 sections[".debug_rnglists"], sections[".debug_ranges"]};
    lines = RunLinePrograms(debug);
    try {
      inlined = ReadInlinedCalls(debug, lines);
    } catch (const StatementError&) {
      inlined = {};
    }
  }

  SourceLine LineIn(uint32_t number, uint32_t line, uint32_t column) const {
    const LineFile& file = lines.files[number];
    return {(std::filesystem::path(file.directory) / file.name).lexically_normal(), line, column};
  }

  bool is_relocatable;
  std::map<std::string, std::string> sections;
  LineRows lines;
  InlinedCalls inlined;
};

LineTables::LineTables(std::string_view object) {
  try {
    state_ = std::make_unique<State>(Require(Elf::create(object)));
  } catch (const StatementError&) {
    state_ = nullptr;
  }
}

LineTables::~LineTables() = default;

std::optional<Origin> LineTables::At(uint32_t section, uint64_t address) const {
  if (state_ == nullptr) return std::nullopt;
  if (state_->is_relocatable) address += uint64_t{section} << 32;
  const std::vector<LineRow>& rows = state_->lines.rows;
  const auto after = std::ranges::upper_bound(rows, address, {}, &LineRow::begin);
  if (after == rows.begin() || std::prev(after)->end <= address) return std::nullopt;
  const LineRow& row = *std::prev(after);
  Origin origin = {state_->LineIn(row.file, row.line, row.column)};
  const InlinedCalls& inlined = state_->inlined;
  const auto next = inlined.innermost.upper_bound(address);
  for (std::optional<uint32_t> index = next == inlined.innermost.begin() ? std::nullopt : std::prev(next)->second;
       index && origin.inlined_at.size() < kMostInlinedCalls; index = inlined.calls[*index].caller) {
    const InlinedCall& call = inlined.calls[*index];
    origin.inlined_at.push_back(state_->LineIn(call.file, call.line, call.column));
  }
  return origin;
}

}  // namespace wavecnt::inline kernel
