#include "kernel/binary/machine_code.h"

#include <llvm/MC/MCInstPrinter.h>

#include "kernel/binary/elf.h"
#include "kernel/binary/line_tables.h"
#include "kernel/mc/disassembler.h"
#include "support/scan.h"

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

MachineCode::MachineCode(Bytes object, std::vector<CodeRun> runs, const Target& target, std::string features)
    : object_(std::move(object)), runs_(std::move(runs)), target_(target), features_(std::move(features)) {}

MachineCode::~MachineCode() = default;

std::string MachineCode::Disassemble(uint64_t address) {
  if (disassembly_ == nullptr) disassembly_ = std::make_unique<Disassembly>(target_, features_);
  const CodeRun& run = RunAt(address);
  return disassembly_->Of(run.bytes.view().substr(address - run.address));
}

std::optional<Origin> MachineCode::OriginAt(uint64_t address) {
  if (lines_ == nullptr) lines_ = std::make_unique<LineTables>(object_.view());
  const CodeRun& run = RunAt(address);
  return lines_->At(run.section, run.base + (address - run.address));
}

const CodeRun& MachineCode::RunAt(uint64_t address) const {
  return *std::prev(std::ranges::upper_bound(runs_, address, {}, &CodeRun::address));
}

}  // namespace wavecnt
