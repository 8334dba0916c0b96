// Catches what LLVM's parser emits, in place of an object file.
#pragma once

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCStreamer.h>

#include <optional>

#include "kernel/mc/assembler.h"
#include "kernel/mc/expressions.h"

namespace wavecnt::inline kernel {

class Streamer : public llvm::MCStreamer {
 public:
  Streamer(llvm::MCContext& context, SectionSink& sink) : MCStreamer(context), sink_(sink) {}

  const LabelAddresses& labels() const { return labels_; }
  std::optional<llvm::MCInst> TakeInstruction() { return std::exchange(instruction_, std::nullopt); }

  void emitInstruction(const llvm::MCInst& inst, const llvm::MCSubtargetInfo& subtarget) override;
  void emitLabel(llvm::MCSymbol* symbol, llvm::SMLoc location) override;
  bool emitSymbolAttribute(llvm::MCSymbol* symbol, llvm::MCSymbolAttr attribute) override;
  void emitCommonSymbol(llvm::MCSymbol* /*symbol*/, uint64_t /*size*/, llvm::Align /*alignment*/) override {}
  void emitBytes(llvm::StringRef data) override;
  void emitValueImpl(const llvm::MCExpr* value, unsigned size, llvm::SMLoc location) override;
  void emitFill(const llvm::MCExpr& bytes, uint64_t value, llvm::SMLoc location) override;
  void emitFill(const llvm::MCExpr& count, int64_t size, int64_t value, llvm::SMLoc location) override;
  void emitValueToAlignment(llvm::Align alignment, int64_t fill, uint8_t fill_size, unsigned most) override;
  void emitCodeAlignment(llvm::Align alignment, const llvm::MCSubtargetInfo* subtarget, unsigned most) override;

  void emitValueToOffset(const llvm::MCExpr* offset, unsigned char fill, llvm::SMLoc location) override;

 protected:
  void changeSection(llvm::MCSection* section, uint32_t subsection) override;

 private:
  template <typename Call>
  void TellSink(const Call& call);
  std::optional<int64_t> ValueOf(const llvm::MCExpr& expression);
  void AddNumber(int64_t value, int64_t size, int64_t repeat);

  SectionSink& sink_;
  LabelAddresses labels_;
  std::optional<llvm::MCInst> instruction_;
};

}  // namespace wavecnt::inline kernel
