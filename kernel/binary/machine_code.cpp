#include "kernel/binary/machine_code.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/Object/ObjectFile.h>

#include "kernel/binary/elf.h"
#include "kernel/mc/disassembler.h"
#include "kernel/text/scan.h"

namespace wavecnt {

class MachineCode::Disassembly {
 public:
  Disassembly(const Target& target, std::string_view features) : disassembler_(target, features) {}

  std::string Of(std::string_view bytes) {
    llvm::MCInst inst;
    if (disassembler_.Decode(bytes, inst) == 0) {
      return bytes.size() < 4 ? ".byte" : fmt::format(".long {:#010x}", NumberAt<uint32_t>(bytes, 0, "a word"));
    }
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer_->printInst(&inst, 0, "", disassembler_.subtarget(), stream);
    return std::string(Trim(text));
  }

 private:
  const LlvmTables& tables_ = LlvmTables::Get();
  Disassembler disassembler_;
  std::unique_ptr<llvm::MCInstPrinter> printer_{tables_.target->createMCInstPrinter(
      tables_.triple, 0, *tables_.syntax, *tables_.instructions, *tables_.registers)};
};

// The tables are read without their compile units, which an object made from .loc directives does not have.
class MachineCode::LineTables {
 public:
  explicit LineTables(std::string_view bytes) {
    if (!HasReadableLineTables(Require(Elf::create(bytes)))) return;
    object_ = Require(llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(bytes, "")));
    dwarf_ = llvm::DWARFContext::create(*object_, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
                                        llvm::consumeError, llvm::consumeError);
    llvm::DWARFDataExtractor data(dwarf_->getDWARFObj(), dwarf_->getDWARFObj().getLineSection(), true, 8);
    for (llvm::DWARFDebugLine::SectionParser parser(data, *dwarf_, dwarf_->normal_units()); !parser.done();) {
      tables_.push_back(parser.parseNext(llvm::consumeError, llvm::consumeError));
    }
  }

  std::optional<Origin> At(llvm::object::SectionedAddress address) const {
    for (const llvm::DWARFDebugLine::LineTable& table : tables_) {
      llvm::DILineInfo info;
      const auto kind = llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath;
      if (table.getFileLineInfoForAddress(address, true, nullptr, kind, info) && info.Line != 0) {
        return Origin{info.FileName, info.Line, info.Column};
      }
    }
    return std::nullopt;
  }

 private:
  // LLVM trusts the size that a compressed section claims.
  static bool HasReadableLineTables(const Elf& elf) {
    bool found = false;
    uint64_t claimed = 0;
    for (const Elf::Elf_Shdr& section : Require(elf.sections())) {
      found = found || Require(elf.getSectionName(section)) == ".debug_line";
      if ((section.sh_flags & llvm::ELF::SHF_COMPRESSED) == 0) continue;
      claimed += std::min(NumberAt<uint64_t>(Contents(elf, section), 8, "a section"), kMostDebugBytes);
    }
    return found && claimed < kMostDebugBytes;
  }

  static constexpr uint64_t kMostDebugBytes = uint64_t{1} << 30;

  std::unique_ptr<llvm::object::ObjectFile> object_;
  std::unique_ptr<llvm::DWARFContext> dwarf_;
  std::vector<llvm::DWARFDebugLine::LineTable> tables_;
};

MachineCode::MachineCode(Bytes object, std::vector<CodeSection> sections, const Target& target, std::string features)
    : object_(std::move(object)), sections_(std::move(sections)), target_(target), features_(std::move(features)) {}

MachineCode::~MachineCode() = default;

std::string MachineCode::Disassemble(uint64_t address) {
  if (disassembly_ == nullptr) disassembly_ = std::make_unique<Disassembly>(target_, features_);
  return disassembly_->Of(sections_[(address >> 32) - 1].bytes.substr(static_cast<uint32_t>(address)));
}

std::optional<Origin> MachineCode::OriginAt(uint64_t address) {
  const CodeSection& section = sections_[(address >> 32) - 1];
  try {
    if (lines_ == nullptr && !lines_are_damaged_) lines_ = std::make_unique<LineTables>(object_.view());
  } catch (const StatementError&) {
    lines_are_damaged_ = true;
  }
  return lines_ == nullptr ? std::nullopt : lines_->At({section.base + static_cast<uint32_t>(address), section.index});
}

}  // namespace wavecnt
