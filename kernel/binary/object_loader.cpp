#include "kernel/binary/object_loader.h"

#include <algorithm>
#include <array>
#include <map>

#include "kernel/binary/elf.h"
#include "support/little_endian.h"

namespace wavecnt::inline kernel {
namespace {

namespace elf = llvm::ELF;

// The formulas of "Relocation Records" in LLVM's AMDGPUUsage.
struct RelocationFormula {
  enum class From : uint8_t { kSymbol, kTableEntry, kBase };
  enum class Part : uint8_t { kLow, kHigh, kBranch };

  uint32_t type;
  uint32_t size;
  From from;
  bool is_relative;
  Part part = Part::kLow;
};

const RelocationFormula& FormulaOfRelocation(uint32_t type) {
  using enum RelocationFormula::From;
  using enum RelocationFormula::Part;
  static constexpr auto kFormulas = std::to_array<RelocationFormula>({
      {elf::R_AMDGPU_ABS32_LO, 4, kSymbol, false},
      {elf::R_AMDGPU_ABS32_HI, 4, kSymbol, false, kHigh},
      {elf::R_AMDGPU_ABS32, 4, kSymbol, false},
      {elf::R_AMDGPU_ABS64, 8, kSymbol, false},
      {elf::R_AMDGPU_RELATIVE64, 8, kBase, false},
      {elf::R_AMDGPU_REL16, 2, kSymbol, true, kBranch},
      {elf::R_AMDGPU_REL32, 4, kSymbol, true},
      {elf::R_AMDGPU_REL32_LO, 4, kSymbol, true},
      {elf::R_AMDGPU_REL32_HI, 4, kSymbol, true, kHigh},
      {elf::R_AMDGPU_REL64, 8, kSymbol, true},
      {elf::R_AMDGPU_GOTPCREL, 4, kTableEntry, true},
      {elf::R_AMDGPU_GOTPCREL32_LO, 4, kTableEntry, true},
      {elf::R_AMDGPU_GOTPCREL32_HI, 4, kTableEntry, true, kHigh},
  });
  const auto* formula = std::ranges::find(kFormulas, type, &RelocationFormula::type);
  if (formula == kFormulas.end()) throw StatementError(fmt::format("has a relocation of an unknown type, {}", type));
  return *formula;
}

class ObjectLoader {
 public:
  ObjectLoader(std::string_view object, uint64_t base)
      : elf_(Require(Elf::create(object))),
        headers_(Require(elf_.sections())),
        base_(base),
        is_linked_(elf_.getHeader().e_type != elf::ET_REL),
        work_left_(64 * object.size()),
        offsets_(headers_.size()) {
    for (const Elf::Elf_Shdr& header : headers_) {
      if (header.sh_type == elf::SHT_SYMTAB_SHNDX) large_indices_ = Require(elf_.getSHNDXTable(header));
    }
  }

  void PlaceSections() {
    if (is_linked_) PlaceLinkedSections();
    for (uint32_t index = 0; index < headers_.size(); ++index) {
      const Elf::Elf_Shdr& header = headers_[index];
      if (header.sh_type == elf::SHT_PROGBITS && (header.sh_flags & elf::SHF_EXECINSTR) != 0) {
        loaded_.code_sections.push_back(Place(index));
      } else if (IsAllocated(header)) {
        Place(index);
      }
    }
  }

  std::vector<PlacedSymbol> PlaceSymbols(std::string_view prefix) {
    std::vector<PlacedSymbol> placed;
    for (const Elf::Elf_Shdr& table : headers_) {
      if (table.sh_type != elf::SHT_SYMTAB) continue;
      const llvm::StringRef names = Require(elf_.getStringTableForSymtab(table));
      for (const Elf::Elf_Sym& symbol : Require(elf_.symbols(&table))) {
        const std::string_view name = Require(symbol.getName(names));
        const uint32_t index = name.starts_with(prefix) ? SectionIndex(symbol, table) : 0;
        if (index != 0) placed.push_back({name, Place(index) + symbol.st_value - headers_[index].sh_addr});
      }
    }
    return placed;
  }

  LoadedObject Relocate() && {
    for (const Elf::Elf_Shdr& header : headers_) {
      // A linked object may keep the relocations that the linker has already applied, in sections that are not loaded.
      const bool applies =
          is_linked_ ? IsAllocated(header) : header.sh_info < offsets_.size() && offsets_[header.sh_info].has_value();
      if (applies && header.sh_type == elf::SHT_RELA) {
        for (const Elf::Elf_Rela& entry : Require(elf_.relas(header))) Apply(header, entry, entry.r_addend);
      } else if (applies && header.sh_type == elf::SHT_REL) {
        for (const Elf::Elf_Rel& entry : Require(elf_.rels(header))) Apply(header, entry, std::nullopt);
      }
    }
    return std::move(loaded_);
  }

 private:
  static bool IsAllocated(const Elf::Elf_Shdr& header) { return (header.sh_flags & elf::SHF_ALLOC) != 0; }

  // Sections or names that overlap could make a small file stand for any amount of work.
  void Charge(uint64_t bytes) {
    if (bytes > work_left_) throw StatementError("is damaged: its sections or names overlap");
    work_left_ -= bytes;
  }

  void MakeRoom(uint64_t offset, uint64_t size) {
    if (offset > kMostImageBytes || size > kMostImageBytes - offset) throw StatementError(kImageIsTooLarge);
    if (offset + size > loaded_.bytes.size()) loaded_.bytes.resize(offset + size);
  }

  uint64_t Append(uint64_t size, uint64_t alignment) {
    const uint64_t offset = llvm::alignTo(loaded_.bytes.size(), std::clamp<uint64_t>(alignment, 1, kMostImageBytes));
    MakeRoom(offset, size);
    return offset;
  }

  void Copy(uint32_t index, uint64_t offset) {
    const std::string_view contents = Contents(elf_, headers_[index]);
    Charge(contents.size());
    loaded_.bytes.replace(offset, contents.size(), contents);
    offsets_[index] = offset;
    if ((headers_[index].sh_flags & elf::SHF_WRITE) != 0)
      loaded_.first_writable = std::min(loaded_.first_writable, offset);
  }

  // A linked object's code holds the distances between its sections, so they keep their layout.
  void PlaceLinkedSections() {
    constexpr uint64_t kLargestPage = uint64_t{64} << 10;
    first_address_ = UINT64_MAX;
    for (const Elf::Elf_Shdr& header : headers_) {
      if (IsAllocated(header)) first_address_ = std::min(first_address_, header.sh_addr / kLargestPage * kLargestPage);
    }
    for (uint32_t index = 0; index < headers_.size(); ++index) {
      const Elf::Elf_Shdr& header = headers_[index];
      if (!IsAllocated(header)) continue;
      MakeRoom(header.sh_addr - first_address_, header.sh_size);
      Copy(index, header.sh_addr - first_address_);
    }
  }

  // Returns the section's offset.
  uint64_t Place(uint32_t index) {
    if (!offsets_[index]) Copy(index, Append(headers_[index].sh_size, headers_[index].sh_addralign));
    return *offsets_[index];
  }

  // 0 for a symbol that lies in none.
  uint32_t SectionIndex(const Elf::Elf_Sym& symbol, const Elf::Elf_Shdr& table) const {
    const uint32_t index = Require(elf_.getSectionIndex(symbol, Require(elf_.symbols(&table)), large_indices_));
    if (index >= headers_.size()) throw StatementError("is damaged: a symbol lies in no section");
    return index;
  }

  uint64_t AddressOf(const Elf::Elf_Sym& symbol, const Elf::Elf_Shdr& table) {
    if (symbol.isAbsolute()) return symbol.st_value;
    if (const uint32_t index = SectionIndex(symbol, table); index != 0)
      return base_ + Place(index) + symbol.st_value - headers_[index].sh_addr;
    if (symbol.isUndefined() && symbol.getBinding() == elf::STB_WEAK) return 0;
    const std::string_view name = Require(symbol.getName(Require(elf_.getStringTableForSymtab(table))));
    Charge(name.size());
    if (symbol.st_shndx == elf::SHN_AMDGPU_LDS)
      throw StatementError(fmt::format("cannot be run until a linker has placed the LDS variable '{}'", name));
    const auto [known, is_new] = unplaced_.try_emplace(name);
    if (is_new && symbol.isCommon()) {
      known->second = base_ + Append(symbol.st_size, symbol.st_value);
    } else if (is_new) {
      known->second = base_ + kMostImageBytes + loaded_.missing_symbols.size() * kMissingSymbolBytes;
      loaded_.missing_symbols.emplace_back(name);
    }
    return known->second;
  }

  uint64_t TableEntryFor(uint64_t address) {
    const auto [entry, is_new] = offset_table_.try_emplace(address);
    if (is_new) {
      entry->second = Append(sizeof(address), sizeof(address));
      loaded_.bytes.replace(entry->second, sizeof(address), LittleEndian(address, sizeof(address)));
    }
    return base_ + entry->second;
  }

  uint64_t StartOf(const RelocationFormula& formula, const Elf::Elf_Shdr& header, const Elf::Elf_Rel& entry) {
    if (formula.from == RelocationFormula::From::kBase) return base_ - first_address_;
    if (entry.getSymbol(false) == 0) return 0;
    const Elf::Elf_Shdr& table = *Require(elf_.getSection(header.sh_link));
    const uint64_t address = AddressOf(*Require(elf_.getRelocationSymbol(entry, &table)), table);
    return formula.from == RelocationFormula::From::kTableEntry ? TableEntryFor(address) : address;
  }

  // With no `addend`, the field holds it.
  void Apply(const Elf::Elf_Shdr& header, const Elf::Elf_Rel& entry, std::optional<int64_t> addend) {
    Charge(sizeof(entry));
    if (entry.getType(false) == elf::R_AMDGPU_NONE) return;
    const RelocationFormula& formula = FormulaOfRelocation(entry.getType(false));
    const uint64_t field = is_linked_ ? entry.r_offset - first_address_ : *offsets_[header.sh_info] + entry.r_offset;
    const uint64_t stored = FromLittleEndian(Slice(loaded_.bytes, field, formula.size, "a relocation"));
    uint64_t value = StartOf(formula, header, entry) +
                     static_cast<uint64_t>(addend.value_or(llvm::SignExtend64(stored, 8 * formula.size)));
    if (formula.is_relative) value -= base_ + field;
    if (formula.part == RelocationFormula::Part::kHigh) value >>= 32;
    if (formula.part == RelocationFormula::Part::kBranch) {
      const int64_t words = static_cast<int64_t>(value - 4) / 4;
      if (!llvm::isInt<16>(words)) throw StatementError("has a branch to a symbol that is missing or out of reach");
      value = static_cast<uint64_t>(words);
    }
    loaded_.bytes.replace(field, formula.size, LittleEndian(value, formula.size));
  }

  Elf elf_;
  Elf::Elf_Shdr_Range headers_;
  llvm::ArrayRef<Elf::Elf_Word> large_indices_;
  uint64_t base_;
  bool is_linked_;
  uint64_t work_left_;
  uint64_t first_address_ = 0;                     // Of a linked object: the one that is loaded at `base_`.
  std::vector<std::optional<uint64_t>> offsets_;   // By section.
  std::map<std::string_view, uint64_t> unplaced_;  // The addresses given to symbols that lie in no section.
  std::map<uint64_t, uint64_t> offset_table_;      // For an address, the offset of its entry in the GOT.
  LoadedObject loaded_;
};

}  // namespace

LoadedObject LoadObject(std::string_view object, uint64_t base, std::string_view wanted_prefix,
                        std::vector<PlacedSymbol>* wanted) {
  ObjectLoader loader(object, base);
  loader.PlaceSections();
  if (wanted != nullptr) *wanted = loader.PlaceSymbols(wanted_prefix);
  return std::move(loader).Relocate();
}

}  // namespace wavecnt::inline kernel
