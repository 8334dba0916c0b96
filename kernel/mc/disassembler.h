// LLVM's disassembler for one target.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>

#include <algorithm>
#include <array>
#include <bit>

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
    Padded padded = {};
    bytes.copy(padded.data(), padded.size());
    if (is_gfx1250_) FillUnusedFields(padded);
    size_t size = DecodeWithSmallConstant(padded, inst);
    if (size == 0) size = DecodeWithoutLiteral({padded.data(), padded.size()}, inst);
    return size <= std::min(bytes.size(), longest_) ? size : 0;
  }

  // Quicker on few bytes, since LLVM searches the tables of every size that fits. No source may call for a literal.
  size_t DecodeWithoutLiteral(std::string_view bytes, llvm::MCInst& inst) const {
    uint64_t size = 0;
    const llvm::ArrayRef<uint8_t> code = llvm::arrayRefFromStringRef(bytes);
    if (llvm_ == nullptr || NarrowsNoVector(bytes) || NamesBarrierByLiteral(bytes)) return 0;
    const bool decodes = llvm_->getInstruction(inst, size, code, 0, discarded_) != llvm::MCDisassembler::Fail;
    return decodes && !HasReservedSelector(inst) ? size : 0;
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
  using Padded = std::array<char, 32>;

  // LLVM reads no further than this length, and would crash where the longest instruction also names a literal.
  struct RoomySyntax : llvm::MCAsmInfo {
    RoomySyntax() { MaxInstLength = sizeof(Padded); }
  };

  size_t DecodeWithSmallConstant(const Padded& bytes, llvm::MCInst& inst) const;

  // These are no instructions, and would crash LLVM.
  bool NarrowsNoVector(std::string_view bytes) const;
  static bool NamesBarrierByLiteral(std::string_view bytes);
  static bool HasReservedSelector(const llvm::MCInst& inst);

  // LLVM 22 reads some instructions of gfx1250 only if the fields that they do not use are as it writes them. AMD's
  // own assembler and older LLVMs leave those 0.
  static void FillUnusedFields(Padded& bytes) {
    auto words = std::bit_cast<std::array<uint32_t, 8>>(bytes);
    // The half of v_wmma_scale* that loads the scales has no third source, where LLVM writes v0.
    const bool loads_scales = words[0] >> 16 == 0xcc35 || words[0] >> 16 == 0xcc3a;
    if (loads_scales) words[1] |= 1U << 26;
    // v_wmma_*_32x16x128_f4 has no op_sel_hi. In other WMMAs this bit of it is the hint that B is used again.
    uint32_t& product = words[loads_scales ? 2 : 0];
    if (product >> 16 == 0xcc88) product |= 1U << 14;
    // tensor_load_to_lds and tensor_store_from_lds have an image's dim, dmask and fifth address: 1, 1 and null.
    if ((words[0] & 0xfc3f8000) == 0xd0310000) {
      words[0] |= 0x00400001;
      if (words[1] >> 24 == 0) words[1] |= 0x7c000000;
    }
    bytes = std::bit_cast<Padded>(words);
  }

  const LlvmTables& tables_ = LlvmTables::Get();
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  bool is_gfx950_ = subtarget_->checkFeatures("+gfx950-insts");
  bool is_gfx1250_ = subtarget_->checkFeatures("+gfx1250-insts");
  size_t longest_ = tables_.syntax->getMaxInstLength(subtarget_.get());
  RoomySyntax syntax_;
  llvm::MCContext context_{tables_.triple, &syntax_, tables_.registers.get(), subtarget_.get()};
  std::unique_ptr<llvm::MCDisassembler> llvm_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
  mutable llvm::raw_null_ostream discarded_;  // llvm::nulls() has a buffer that all threads would share.
};

}  // namespace wavecnt::inline kernel
