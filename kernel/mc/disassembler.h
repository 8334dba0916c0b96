// LLVM's disassembler for one target.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>

#include <array>

#include "kernel/mc/machine.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {

class Disassembler {
 public:
  // Without real-true16, the high half of one register decodes as the whole of another.
  Disassembler(const Target& target, std::string_view features)
      : Disassembler(target,
                     MakeSubtarget(target, std::string(features) +
                                               (target.Has(Capability::kHalfRegisters) ? ",+real-true16" : ""))) {}
  Disassembler(const Target& target, std::unique_ptr<llvm::MCSubtargetInfo> subtarget)
      : subtarget_(std::move(subtarget)) {
    if (target.Has(Capability::kDisassembler)) llvm_.reset(tables_.target->createMCDisassembler(*subtarget_, context_));
  }

  const llvm::MCSubtargetInfo& subtarget() const { return *subtarget_; }

  // The size of the instruction that opens `bytes`, or 0. LLVM decodes nothing for gfx6 and gfx7.
  // A soft failure is a bit that the hardware ignores, such as the destination that older compilers give v_cmpx.
  size_t Decode(std::string_view bytes, llvm::MCInst& inst) const {
    // LLVM crashes on a literal that is cut short, so it is always given more than the longest instruction.
    std::array<char, 32> padded = {};
    bytes.copy(padded.data(), padded.size());
    size_t size = DecodeWithoutLiteral({padded.data(), padded.size()}, inst);
    if (size == 0 && IsOlderScaledWmma(padded)) {
      padded[7] |= kThirdSourceIsVgpr;
      size = DecodeWithoutLiteral({padded.data(), padded.size()}, inst);
    }
    return size <= bytes.size() ? size : 0;
  }

  // Quicker on few bytes, since LLVM searches the tables of every size that fits. No source may call for a literal.
  size_t DecodeWithoutLiteral(std::string_view bytes, llvm::MCInst& inst) const {
    uint64_t size = 0;
    const llvm::ArrayRef<uint8_t> code = llvm::arrayRefFromStringRef(bytes);
    const bool decodes =
        llvm_ != nullptr && llvm_->getInstruction(inst, size, code, 0, discarded_) != llvm::MCDisassembler::Fail;
    return decodes ? size : 0;
  }

  std::string Spell(const llvm::MCInst& inst) {
    if (printer_ == nullptr) {
      printer_.reset(tables_.target->createMCInstPrinter(tables_.triple, 0, *tables_.syntax, *tables_.instructions,
                                                         *tables_.registers));
    }
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer_->printInst(&inst, 0, "", *subtarget_, stream);
    return std::string(Trim(text));
  }

 private:
  static constexpr char kThirdSourceIsVgpr = 4;

  // The half of v_wmma_scale* that loads the scales has no third source. LLVM 22 writes v0 there and reads nothing
  // else, while the LLVM of Triton 3.6 writes s0.
  static bool IsOlderScaledWmma(const std::array<char, 32>& bytes) {
    return bytes[3] == '\xcc' && (bytes[2] == '\x35' || bytes[2] == '\x3a') && (bytes[7] & kThirdSourceIsVgpr) == 0;
  }

  const LlvmTables& tables_ = LlvmTables::Get();
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  llvm::MCContext context_{tables_.triple, tables_.syntax.get(), tables_.registers.get(), subtarget_.get()};
  std::unique_ptr<llvm::MCDisassembler> llvm_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
  mutable llvm::raw_null_ostream discarded_;  // llvm::nulls() has a buffer that all threads would share.
};

}  // namespace wavecnt::inline kernel
