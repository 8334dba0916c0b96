#include "kernel/binary/object_image.h"

#include <algorithm>
#include <array>

#include "kernel/binary/elf.h"
#include "kernel/binary/object_target.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

namespace elf = llvm::ELF;

constexpr uint64_t kMostAlignment = uint64_t{1} << 16;

struct RelocationKind {
  uint32_t type;
  std::string_view modifier;
  uint32_t size;
  bool is_relative;
};

constexpr auto kRelocations = std::to_array<RelocationKind>({
    {elf::R_AMDGPU_ABS32_LO, "@abs32@lo", 4, false},
    {elf::R_AMDGPU_ABS32_HI, "@abs32@hi", 4, false},
    {elf::R_AMDGPU_ABS32, "", 4, false},
    {elf::R_AMDGPU_ABS64, "@abs64", 8, false},
    {elf::R_AMDGPU_RELATIVE64, "@abs64", 8, false},
    {elf::R_AMDGPU_REL16, "", 2, true},
    {elf::R_AMDGPU_REL32, "@rel32", 4, true},
    {elf::R_AMDGPU_REL32_LO, "@rel32@lo", 4, true},
    {elf::R_AMDGPU_REL32_HI, "@rel32@hi", 4, true},
    {elf::R_AMDGPU_REL64, "@rel64", 8, true},
    {elf::R_AMDGPU_GOTPCREL, "@gotpcrel", 8, true},
    {elf::R_AMDGPU_GOTPCREL32_LO, "@gotpcrel32@lo", 4, true},
    {elf::R_AMDGPU_GOTPCREL32_HI, "@gotpcrel32@hi", 4, true},
});

std::string_view TypeName(uint32_t type) {
  switch (type) {
    case elf::SHT_PROGBITS:
      return "@progbits";
    case elf::SHT_NOBITS:
      return "@nobits";
    case elf::SHT_NOTE:
      return "@note";
    case elf::SHT_INIT_ARRAY:
      return "@init_array";
    case elf::SHT_FINI_ARRAY:
      return "@fini_array";
    default:
      return "";
  }
}

class ImageReader {
 public:
  explicit ImageReader(std::string_view object)
      : object_(object),
        elf_(Require(Elf::create(object))),
        headers_(Require(elf_.sections())),
        numbers_(headers_.size()) {}

  ObjectImage Read() && {
    ReadHeader();
    const llvm::StringRef names = Require(elf_.getSectionStringTable(headers_));
    const Elf::Elf_Shdr* table = nullptr;
    for (uint32_t index = 0; index < headers_.size(); ++index) {
      const Elf::Elf_Shdr& header = headers_[index];
      AddSection(index, Require(elf_.getSectionName(header, names)));
      if (header.sh_type == elf::SHT_SYMTAB || (header.sh_type == elf::SHT_DYNSYM && table == nullptr)) table = &header;
      if (header.sh_type == elf::SHT_SYMTAB_SHNDX) throw StatementError("has more sections than can be written");
    }
    if (table != nullptr) AddSymbols(*table);
    for (const Elf::Elf_Shdr& header : headers_) {
      const bool applies =
          image_.is_linked ? (header.sh_flags & elf::SHF_ALLOC) != 0 : Number(header.sh_info).has_value();
      if (applies && header.sh_type == elf::SHT_REL) throw StatementError("has relocations without addends");
      if (applies && header.sh_type == elf::SHT_RELA) AddReferences(header);
    }
    FindOnlyMetadata();
    return std::move(image_);
  }

 private:
  void ReadHeader() {
    const Elf::Elf_Ehdr& header = elf_.getHeader();
    if (header.e_ident[elf::EI_OSABI] != elf::ELFOSABI_AMDGPU_HSA)
      throw StatementError("is not for the HSA runtime, and only such code objects can be written as assembly");
    image_.version = header.e_ident[elf::EI_ABIVERSION] + 2;
    if (image_.version < 4 || image_.version > 6)
      throw StatementError(
          fmt::format("is a code object of version {}, and LLVM 22 assembles only 4 to 6", image_.version));
    image_.is_linked = header.e_type != elf::ET_REL;
    image_.target_id = TargetIdOf(object_);
    const uint32_t ecc = header.e_flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V4;
    if (ecc == elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4 || ecc == elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4) {
      image_.target_id.insert(std::min(image_.target_id.find(':'), image_.target_id.size()),
                              ecc == elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4 ? ":sramecc+" : ":sramecc-");
    }
  }

  std::optional<uint32_t> Number(uint32_t index) const {
    return index < numbers_.size() ? numbers_[index] : std::nullopt;
  }

  void AddSection(uint32_t index, std::string_view name) {
    const Elf::Elf_Shdr& header = headers_[index];
    const bool is_code = header.sh_type == elf::SHT_PROGBITS && (header.sh_flags & elf::SHF_EXECINSTR) != 0;
    image_.has_debug_information = image_.has_debug_information || name.starts_with(".debug_");
    const bool is_made_by_linker = NameMatches(name, ".got .relro_padding .eh_frame* .note.gnu.*");
    if (!is_code && ((header.sh_flags & elf::SHF_ALLOC) == 0 || TypeName(header.sh_type).empty() || is_made_by_linker))
      return;
    const std::string_view bytes = Contents(elf_, header);
    written_ += bytes.size() + name.size();
    if (written_ > 2 * object_.size()) throw StatementError("is damaged: its sections overlap");
    const uint64_t alignment = std::max<uint64_t>(header.sh_addralign, 1);
    if (!std::has_single_bit(alignment) || alignment > kMostAlignment)
      throw StatementError(fmt::format("is damaged: a section is aligned to {} bytes", alignment));
    numbers_[index] = static_cast<uint32_t>(image_.sections.size());
    image_.sections.push_back({std::string(name),
                               is_code                                   ? "ax"
                               : (header.sh_flags & elf::SHF_WRITE) != 0 ? "aw"
                                                                         : "a",
                               TypeName(header.sh_type), header.sh_addr, header.sh_size, alignment, bytes, is_code});
  }

  std::optional<ImageOffset> PlaceOf(const Elf::Elf_Sym& symbol) const {
    const std::optional<uint32_t> number = Number(symbol.st_shndx);
    if (!number) return std::nullopt;
    const uint64_t offset = symbol.st_value - image_.sections[*number].address;
    if (offset > image_.sections[*number].size) throw StatementError("is damaged: a symbol lies outside its section");
    return ImageOffset{*number, offset};
  }

  void AddSymbols(const Elf::Elf_Shdr& table) {
    constexpr std::array<std::string_view, 4> kVisibilities = {"", ".internal", ".hidden", ".protected"};
    const llvm::StringRef names = Require(elf_.getStringTableForSymtab(table));
    for (const Elf::Elf_Sym& symbol : Require(elf_.symbols(&table))) {
      const std::string_view name = Require(symbol.getName(names));
      const std::optional<ImageOffset> place = PlaceOf(symbol);
      if (symbol.st_shndx == elf::SHN_AMDGPU_LDS || symbol.isCommon())
        throw StatementError("has a variable that the linker has yet to place; link it first");
      if (name.empty() || symbol.getType() == elf::STT_SECTION || (!place && !symbol.isUndefined())) continue;
      written_ += name.size();
      if (written_ > 8 * object_.size()) throw StatementError("is damaged: its names overlap");
      const uint8_t type = symbol.getType();
      const uint8_t binding = symbol.getBinding();
      image_.symbols.push_back({std::string(name), place, symbol.st_size,
                                type == elf::STT_FUNC     ? "@function"
                                : type == elf::STT_OBJECT ? "@object"
                                                          : "",
                                binding == elf::STB_LOCAL  ? ""
                                : binding == elf::STB_WEAK ? ".weak"
                                                           : ".globl",
                                kVisibilities[symbol.getVisibility()]});
    }
  }

  ImageReference ReferenceOf(const Elf::Elf_Rela& entry, const Elf::Elf_Shdr& table) const {
    const auto* kind = std::ranges::find(kRelocations, entry.getType(false), &RelocationKind::type);
    if (kind == kRelocations.end())
      throw StatementError(fmt::format("has a relocation of an unknown type, {}", entry.getType(false)));
    ImageReference reference = {"", {}, entry.r_addend, kind->modifier, kind->size, kind->is_relative};
    std::optional<ImageOffset> place;
    if (kind->type == elf::R_AMDGPU_RELATIVE64) {
      place = image_.PlaceOf(static_cast<uint64_t>(std::exchange(reference.addend, 0)));
    } else if (const Elf::Elf_Sym* symbol = Require(elf_.getRelocationSymbol(entry, &table))) {
      place = PlaceOf(*symbol);
      if (symbol->getBinding() != elf::STB_LOCAL && (place || symbol->isUndefined()))
        reference.symbol = Require(symbol->getName(Require(elf_.getStringTableForSymtab(table))));
    }
    if (!place && reference.symbol.empty()) throw StatementError("has a relocation that leads to no code or data");
    reference.place = place.value_or(ImageOffset());
    reference.is_external = !place;
    return reference;
  }

  void AddReferences(const Elf::Elf_Shdr& header) {
    const Elf::Elf_Shdr& table = *Require(elf_.getSection(header.sh_link));
    for (const Elf::Elf_Rela& entry : Require(elf_.relas(header))) {
      if (entry.getType(false) == elf::R_AMDGPU_NONE) continue;
      ImageReference reference = ReferenceOf(entry, table);
      written_ += reference.symbol.size() + sizeof(entry);
      if (written_ > 64 * object_.size()) throw StatementError("is damaged: its relocations overlap");
      const std::optional<ImageOffset> field =
          image_.is_linked ? image_.PlaceOf(entry.r_offset) : ImageOffset{*Number(header.sh_info), entry.r_offset};
      if (!field || field->offset == image_.sections[field->section].size) {
        image_.offset_table[entry.r_offset] = std::move(reference);
        continue;
      }
      Slice(image_.sections[field->section].bytes, field->offset, reference.size, "a relocation");
      image_.references[*field] = std::move(reference);
    }
  }

  void FindOnlyMetadata() {
    constexpr uint64_t kNoteHeader = 20;
    const std::string_view body = FindNote(elf_, "AMDGPU", elf::NT_AMDGPU_METADATA);
    uint64_t notes = 0;
    for (const ImageSection& section : image_.sections) notes += section.type == "@note" ? section.size : 0;
    if (notes == kNoteHeader + llvm::alignTo(body.size(), 4)) image_.only_metadata = body;
  }

  std::string_view object_;
  Elf elf_;
  Elf::Elf_Shdr_Range headers_;
  std::vector<std::optional<uint32_t>> numbers_;  // In the image, by index in the object.
  uint64_t written_ = 0;
  ObjectImage image_;
};

}  // namespace

std::optional<ImageOffset> ObjectImage::PlaceOf(uint64_t address) const {
  std::optional<ImageOffset> at_end;
  for (uint32_t index = 0; index < sections.size(); ++index) {
    const uint64_t offset = address - sections[index].address;
    if (offset < sections[index].size) return ImageOffset{index, offset};
    if (offset == sections[index].size) at_end = {index, offset};
  }
  return at_end;
}

ObjectImage ReadImage(std::string_view object) { return ImageReader(object).Read(); }

}  // namespace wavecnt::inline kernel
