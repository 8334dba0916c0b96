#include "kernel/binary/object_reader.h"

#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "kernel/binary/descriptors.h"
#include "kernel/binary/elf.h"
#include "kernel/binary/machine_code.h"
#include "kernel/binary/sweep.h"

namespace wavecnt::inline kernel {
namespace {

namespace elf = llvm::ELF;

// Every later step walks this array. In small pages, faults and TLB misses take a tenth of a run.
void Reserve(std::vector<Instruction>& instructions, size_t count) {
  constexpr size_t kHugePage = size_t{2} << 20;
  instructions.reserve(count);
  void* start = instructions.data();
  size_t size = count * sizeof(Instruction);
  if (std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

class ObjectReader {
 public:
  ObjectReader(const Bytes& object, Program& program)
      : object_(object),
        program_(program),
        elf_(Require(Elf::create(object.view()))),
        headers_(Require(elf_.sections())),
        numbers_(headers_.size()) {
    FindSections();
    ReadSymbols();
  }

  void ReadCode(const std::string& features) {
    Decoder decoder(program_, features);
    std::ranges::sort(landmarks_, {}, &Landmark::address);
    Reserve(program_.instructions, std::min<uint64_t>(code_bytes_ / 4, kMaxInstructions));
    for (uint64_t number = 1; number <= sections_.size(); ++number) {
      const auto first = std::ranges::lower_bound(landmarks_, SectionStart(number), {}, &Landmark::address);
      const auto last = std::ranges::lower_bound(landmarks_, SectionStart(number + 1), {}, &Landmark::address);
      SweepSection(sections_[number - 1].bytes.view(), SectionStart(number), {first, last}, decoder, program_);
    }
    for (const Elf::Elf_Shdr& header : headers_) {
      const bool is_for_code = header.sh_info < numbers_.size() && numbers_[header.sh_info] != 0;
      if (is_for_code && (header.sh_type == elf::SHT_RELA || header.sh_type == elf::SHT_REL)) Relocate(header);
    }
    program_.PlaceLabels();
    program_.sources->format = Sources::Format::kBinary;
    for (const std::string_view note : FindNotes(elf_, "AMDGPU", elf::NT_AMDGPU_METADATA))
      program_.link->metadata += note;
    program_.link->features = features;
    program_.link->machine_code =
        std::make_shared<MachineCode>(object_, std::move(sections_), program_.target, features);
  }

 private:
  // Sections or names that overlap could make a small file stand for any amount of work.
  void Charge(uint64_t bytes) {
    charged_ += bytes;
    if (charged_ > 8 * object_.view().size()) throw StatementError("is damaged: its sections or names overlap");
  }

  void FindSections() {
    if (headers_.empty()) throw StatementError("has no section headers");
    for (uint32_t index = 0; index < headers_.size(); ++index) {
      const Elf::Elf_Shdr& header = headers_[index];
      if (header.sh_type == elf::SHT_NOTE) Charge(Contents(elf_, header).size());
      if (header.sh_type == elf::SHT_SYMTAB || (header.sh_type == elf::SHT_DYNSYM && table_ == nullptr))
        table_ = &header;
      if (header.sh_type == elf::SHT_SYMTAB_SHNDX) large_indices_ = Require(elf_.getSHNDXTable(header));
      if (header.sh_type != elf::SHT_PROGBITS || (header.sh_flags & elf::SHF_EXECINSTR) == 0) continue;
      const std::string_view bytes = Contents(elf_, header);
      if (bytes.size() > kMaxSectionBytes) throw StatementError("has a section of more than 2 GiB");
      Charge(bytes.size());
      code_bytes_ += bytes.size();
      sections_.push_back({SectionStart(sections_.size() + 1), object_.Part(bytes), index, header.sh_addr});
      program_.link->section_bases.push_back(header.sh_addr);
      numbers_[index] = sections_.size();
    }
  }

  const Elf::Elf_Shdr* SectionOf(const Elf::Elf_Sym& symbol) const {
    const uint32_t index = Require(elf_.getSectionIndex(symbol, symbols_, large_indices_));
    return index == 0 || index >= headers_.size() ? nullptr : &headers_[index];
  }

  // As the program numbers addresses; 0 if the symbol is not in the code.
  uint64_t CodeAddress(const Elf::Elf_Sym& symbol) const {
    const Elf::Elf_Shdr* section = SectionOf(symbol);
    const uint64_t number = section == nullptr ? 0 : numbers_[static_cast<size_t>(section - headers_.data())];
    if (number == 0) return 0;
    const uint64_t offset = symbol.st_value - section->sh_addr;
    if (offset > section->sh_size) throw StatementError("is damaged: a symbol lies outside its section");
    return SectionStart(number) | offset;
  }

  std::string_view BytesFrom(const Elf::Elf_Sym& symbol) const {
    const Elf::Elf_Shdr& section = *SectionOf(symbol);
    const std::string_view bytes = Contents(elf_, section);
    return bytes.substr(std::min<uint64_t>(bytes.size(), symbol.st_value - section.sh_addr));
  }

  void ReadSymbols() {
    if (table_ == nullptr) return;
    symbols_ = Require(elf_.symbols(table_));
    const llvm::StringRef names = Require(elf_.getStringTableForSymtab(*table_));
    for (const Elf::Elf_Sym& symbol : symbols_) {
      if (SectionOf(symbol) == nullptr || symbol.getType() == elf::STT_SECTION) continue;
      const std::string_view name = Require(symbol.getName(names));
      Charge(name.size());
      const bool is_descriptor = name.ends_with(".kd") && symbol.getType() != elf::STT_FUNC;
      if (is_descriptor) AddKernel(symbol, name.substr(0, name.size() - 3));
      if (const uint64_t address = CodeAddress(symbol); address != 0) AddSymbol(symbol, name, address);
    }
  }

  void AddDescriptor(std::string_view name, Descriptor descriptor) {
    descriptor.name = name;
    program_.link->descriptors.push_back(std::move(descriptor));
  }

  // Stripping can leave a kernel's descriptor with a symbol and its code with none.
  void AddKernel(const Elf::Elf_Sym& symbol, std::string_view name) {
    const StoredDescriptor stored = DecodeDescriptor(BytesFrom(symbol), program_.target);
    AddDescriptor(name, stored.descriptor);
    if (elf_.getHeader().e_type == elf::ET_REL || sections_.empty()) return;
    const uint64_t offset = symbol.st_value + static_cast<uint64_t>(stored.entry_offset) - sections_.front().base;
    if (offset >= sections_.front().bytes.view().size()) return;
    landmarks_.push_back({.address = SectionStart(1) | offset});
    program_.labels.push_back({.name = std::string(name), .address = landmarks_.back().address, .is_function = true});
  }

  void AddSymbol(const Elf::Elf_Sym& symbol, std::string_view name, uint64_t address) {
    const uint64_t size = std::min<uint64_t>(symbol.st_size, BytesFrom(symbol).size());
    if (symbol.getType() == elf::STT_OBJECT) {
      landmarks_.push_back({.address = address, .skip = size});
      return;
    }
    const bool has_header = symbol.getType() == elf::STT_AMDGPU_HSA_KERNEL;
    if (has_header) AddDescriptor(name, DecodeOldDescriptor(BytesFrom(symbol), program_.target).descriptor);
    const bool is_function = has_header || symbol.getType() == elf::STT_FUNC;
    landmarks_.push_back(
        {address, has_header ? kOldDescriptorBytes : 0, is_function ? std::optional(size) : std::nullopt});
    program_.labels.push_back({.name = std::string(name),
                               .address = address,
                               .is_function = is_function,
                               .is_global = symbol.getBinding() != elf::STB_LOCAL});
  }

  void Relocate(const Elf::Elf_Shdr& header) {
    Charge(Contents(elf_, header).size());
    const auto apply = [&](const Elf::Elf_Rel& entry, std::optional<int64_t> addend) {
      const CodeRun& section = sections_[numbers_[header.sh_info] - 1];
      const uint64_t offset = entry.r_offset - section.base;
      if (offset >= section.bytes.view().size() || entry.getSymbol(false) >= symbols_.size()) {
        throw StatementError("is damaged: a relocation names no code or no symbol");
      }
      Relocate(SectionStart(numbers_[header.sh_info]) | offset, entry.getType(false),
               CodeAddress(symbols_[entry.getSymbol(false)]), addend);
    };
    if (header.sh_type == elf::SHT_RELA) {
      for (const Elf::Elf_Rela& entry : Require(elf_.relas(header))) apply(entry, entry.r_addend);
    } else {
      for (const Elf::Elf_Rel& entry : Require(elf_.rels(header))) apply(entry, std::nullopt);
    }
  }

  // The number in the instruction is a placeholder. It becomes what the linker would write, or else unknown.
  void Relocate(uint64_t place, uint32_t type, uint64_t symbol, std::optional<int64_t> addend) {
    const auto after = std::ranges::upper_bound(program_.instructions, place, {}, &Instruction::address);
    if (after == program_.instructions.begin() || std::prev(after)->NextAddress() <= place) return;
    Instruction& instruction = *std::prev(after);
    Operation op = *instruction.op;
    if (op.HasBranchOffset()) {
      op.constants[0] = symbol == 0 ? 0 : symbol + static_cast<uint64_t>(addend.value_or(0));
    } else {
      std::optional<int64_t>& literal = op.constants[op.constants[1] ? 1 : 0];
      const auto distance =
          static_cast<int64_t>(symbol + static_cast<uint64_t>(addend.value_or(literal.value_or(0))) - place);
      literal = type == elf::R_AMDGPU_REL32_HI ? distance >> 32 : distance;
      instruction.pc_relative = type == elf::R_AMDGPU_REL32 || type == elf::R_AMDGPU_REL64 ||
                                type == elf::R_AMDGPU_REL32_LO || type == elf::R_AMDGPU_REL32_HI;
      if (symbol == 0 || !instruction.pc_relative) literal = std::nullopt;
    }
    instruction.has_symbol = true;
    instruction.op = program_.Add(std::move(op));
  }

  const Bytes& object_;
  Program& program_;
  Elf elf_;
  Elf::Elf_Shdr_Range headers_;
  std::vector<uint64_t> numbers_;  // Of each section that holds code, by its index.
  std::vector<CodeRun> sections_;
  const Elf::Elf_Shdr* table_ = nullptr;
  Elf::Elf_Sym_Range symbols_;
  llvm::ArrayRef<Elf::Elf_Word> large_indices_;
  std::vector<Landmark> landmarks_;
  uint64_t code_bytes_ = 0;
  uint64_t charged_ = 0;
};

}  // namespace

void ReadObject(const Bytes& object, const std::string& features, Program& program) {
  ObjectReader(object, program).ReadCode(features);
}

std::optional<int> FirstWaveSize(const Bytes& object, const Target& target) {
  Program symbols;
  symbols.target = target;
  const ObjectReader reader(object, symbols);
  return symbols.link->descriptors.empty() ? std::nullopt : std::optional(symbols.link->descriptors.front().wave_size);
}

}  // namespace wavecnt::inline kernel
