#include "kernel/binary/machine_code.h"

#include "kernel/binary/elf.h"
#include "kernel/binary/line_tables.h"
#include "kernel/mc/disassembler.h"

namespace wavecnt::inline kernel {

MachineCode::MachineCode(Bytes object, std::vector<CodeRun> runs, const Target& target, std::string features)
    : object_(std::move(object)), runs_(std::move(runs)), target_(target), features_(std::move(features)) {}

MachineCode::~MachineCode() = default;

std::string_view MachineCode::BytesBetween(uint64_t first, uint64_t end) const {
  const CodeRun& run = RunAt(first);
  return run.bytes.view().substr(first - run.address, end - first);
}

std::string MachineCode::Disassemble(uint64_t address) {
  if (disassembler_ == nullptr) disassembler_ = std::make_unique<Disassembler>(target_, features_);
  const CodeRun& run = RunAt(address);
  const std::string_view bytes = run.bytes.view().substr(address - run.address);
  if (llvm::MCInst inst; disassembler_->Decode(bytes, inst) != 0) return disassembler_->Spell(inst);
  return bytes.size() < 4 ? ".byte" : fmt::format(".long {:#010x}", NumberAt<uint32_t>(bytes, 0, "a word"));
}

std::optional<Origin> MachineCode::OriginAt(uint64_t address) {
  if (lines_ == nullptr) lines_ = std::make_unique<LineTables>(object_.view());
  const CodeRun& run = RunAt(address);
  return lines_->At(run.section, run.base + (address - run.address));
}

const CodeRun& MachineCode::RunAt(uint64_t address) const {
  return *std::prev(std::ranges::upper_bound(runs_, address, {}, &CodeRun::address));
}

}  // namespace wavecnt::inline kernel
