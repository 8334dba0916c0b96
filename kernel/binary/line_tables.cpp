// LLVM is handed the three sections that matter, already relocated. Its own loader trusts a damaged object too far, and
// wants compile units, which an object made from .loc directives does not have.
#include "kernel/binary/line_tables.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include "kernel/binary/containers.h"
#include "kernel/binary/elf.h"

namespace wavecnt {
namespace {

namespace elf = llvm::ELF;

constexpr std::string_view kWhat = "a debug section";

std::string PlainContents(const Elf& object, const Elf::Elf_Shdr& section) {
  const std::string_view bytes = Contents(object, section);
  if ((section.sh_flags & elf::SHF_COMPRESSED) == 0) return std::string(bytes);
  const std::string_view header = Slice(bytes, 0, sizeof(Elf::Elf_Chdr), kWhat);
  const bool is_zstd = NumberAt<uint32_t>(header, 0, kWhat) == elf::ELFCOMPRESS_ZSTD;
  return std::string(Inflate(bytes.substr(header.size()), is_zstd, NumberAt<uint64_t>(header, 8, kWhat)).view());
}

// Every section of a relocatable object starts at 0, so an address of code gets its section's index in its upper half.
void Relocate(const Elf& object, const Elf::Elf_Shdr& relocations, std::string& bytes) {
  const Elf::Elf_Sym_Range symbols = Require(object.symbols(Require(object.getSection(relocations.sh_link))));
  for (const Elf::Elf_Rela& entry : Require(object.relas(relocations))) {
    const size_t size = entry.getType(false) == elf::R_AMDGPU_ABS64 ? 8 : 4;
    Slice(bytes, entry.r_offset, size, kWhat);
    if (entry.getSymbol(false) >= symbols.size()) continue;
    const Elf::Elf_Sym& symbol = symbols[entry.getSymbol(false)];
    const uint64_t value = (uint64_t{symbol.st_shndx} << 32) + symbol.st_value + static_cast<uint64_t>(entry.r_addend);
    for (size_t byte = 0; byte < size; ++byte) bytes[entry.r_offset + byte] = static_cast<char>(value >> (8 * byte));
  }
}

}  // namespace

struct LineTables::State {
  explicit State(const Elf& object) : is_relocatable(object.getHeader().e_type == elf::ET_REL) {
    const Elf::Elf_Shdr_Range headers = Require(object.sections());
    const llvm::StringRef names = Require(object.getSectionStringTable(headers));
    for (uint32_t index = 0; index < headers.size(); ++index) {
      const llvm::StringRef name = Require(object.getSectionName(headers[index], names));
      if ((name != ".debug_line" && name != ".debug_line_str" && name != ".debug_str") ||
          sections.contains(name.substr(1)))
        continue;
      std::string bytes = PlainContents(object, headers[index]);
      const auto* relocations = std::ranges::find_if(headers, [&](const Elf::Elf_Shdr& header) {
        return header.sh_type == elf::SHT_RELA && header.sh_info == index;
      });
      if (is_relocatable && relocations != headers.end()) Relocate(object, *relocations, bytes);
      sections[name.substr(1)] = llvm::MemoryBuffer::getMemBufferCopy(bytes);
    }
    dwarf = llvm::DWARFContext::create(sections, 8, true, llvm::consumeError, llvm::consumeError);
    llvm::DWARFDataExtractor data(dwarf->getDWARFObj(), dwarf->getDWARFObj().getLineSection(), true, 8);
    for (llvm::DWARFDebugLine::SectionParser parser(data, *dwarf, dwarf->normal_units()); !parser.done();) {
      llvm::DWARFDebugLine::LineTable table = parser.parseNext(llvm::consumeError, llvm::consumeError);
      if (!table.Sequences.empty()) tables.push_back(std::move(table));
    }
  }

  bool is_relocatable;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  std::unique_ptr<llvm::DWARFContext> dwarf;
  std::vector<llvm::DWARFDebugLine::LineTable> tables;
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
  for (const llvm::DWARFDebugLine::LineTable& table : state_->tables) {
    llvm::DILineInfo info;
    const auto kind = llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath;
    if (table.getFileLineInfoForAddress({address}, true, nullptr, kind, info) && info.Line != 0) {
      return Origin{info.FileName, info.Line, info.Column};
    }
  }
  return std::nullopt;
}

}  // namespace wavecnt
