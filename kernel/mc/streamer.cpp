#include "kernel/mc/streamer.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/MCSymbol.h>

#include <string>

#include "kernel/input_error.h"
#include "support/little_endian.h"

namespace wavecnt::inline kernel {

// LLVM is built without exceptions, so one that passed through its parser would skip the parser's clean-up.
template <typename Call>
void Streamer::TellSink(const Call& call) {
  try {
    call();
  } catch (const StatementError& error) {
    getContext().reportError({}, error.what());
  }
}

void Streamer::emitInstruction(const llvm::MCInst& inst, const llvm::MCSubtargetInfo& /*subtarget*/) {
  instruction_ = inst;
}

void Streamer::emitLabel(llvm::MCSymbol* symbol, llvm::SMLoc location) {
  MCStreamer::emitLabel(symbol, location);
  labels_[symbol] = sink_.AddLabel(symbol->getName());
}

bool Streamer::emitSymbolAttribute(llvm::MCSymbol* symbol, llvm::MCSymbolAttr attribute) {
  const bool is_function = attribute == llvm::MCSA_ELF_TypeFunction;
  if (is_function || attribute == llvm::MCSA_Global || attribute == llvm::MCSA_Weak) {
    sink_.MarkSymbol(symbol->getName(), is_function);
  }
  return true;
}

void Streamer::emitBytes(llvm::StringRef data) {
  TellSink([&] { sink_.AddData(data, 1); });
}

void Streamer::emitValueImpl(const llvm::MCExpr* value, unsigned size, llvm::SMLoc /*location*/) {
  if (const std::optional<int64_t> number = ValueOf(*value)) {
    AddNumber(*number, size, 1);
  } else {
    TellSink([&] { sink_.AddUnknownData(size); });
  }
}

void Streamer::emitFill(const llvm::MCExpr& bytes, uint64_t value, llvm::SMLoc location) {
  if (ValueOf(bytes).value_or(0) < 0) return getContext().reportError(location, "the size of this fill is negative");
  emitFill(bytes, 1, static_cast<int64_t>(value), location);
}

void Streamer::emitFill(const llvm::MCExpr& count, int64_t size, int64_t value, llvm::SMLoc location) {
  const Resolved repeat = ResolveExpression(count, 0, labels_, getContext());
  if (repeat.value && repeat.names_label && size > 0) {
    const std::string pattern = LittleEndian(static_cast<uint64_t>(value), static_cast<size_t>(size));
    TellSink([&] {
      sink_.PadBy(static_cast<uint64_t>(std::clamp<int64_t>(*repeat.value, 0, UINT32_MAX)) * pattern.size(), pattern);
    });
  } else if (repeat.value) {
    AddNumber(value, size, *repeat.value);
  } else {
    getContext().reportError(location, "the size of this fill is not known here");
  }
}

void Streamer::emitValueToAlignment(llvm::Align alignment, int64_t fill, uint8_t fill_size, unsigned most) {
  TellSink([&] { sink_.Align(alignment.value(), LittleEndian(static_cast<uint64_t>(fill), fill_size), most); });
}

void Streamer::emitCodeAlignment(llvm::Align alignment, const llvm::MCSubtargetInfo* /*subtarget*/, unsigned most) {
  TellSink([&] { sink_.Align(alignment.value(), "", most); });
}

void Streamer::emitValueToOffset(const llvm::MCExpr* offset, unsigned char fill, llvm::SMLoc location) {
  const std::optional<int64_t> value = ValueOf(*offset);
  if (!value) return getContext().reportError(location, "the place of this .org is not known here");
  TellSink([&] { sink_.MoveTo(static_cast<uint32_t>(*value), static_cast<char>(fill)); });
}

void Streamer::changeSection(llvm::MCSection* section, uint32_t subsection) {
  MCStreamer::changeSection(section, subsection);
  const auto& elf = static_cast<const llvm::MCSectionELF&>(*section);
  sink_.SwitchSection(section, subsection, (elf.getFlags() & llvm::ELF::SHF_EXECINSTR) != 0);
}

std::optional<int64_t> Streamer::ValueOf(const llvm::MCExpr& expression) {
  return ResolveExpression(expression, 0, labels_, getContext()).value;
}

void Streamer::AddNumber(int64_t value, int64_t size, int64_t repeat) {
  const std::string bytes = LittleEndian(static_cast<uint64_t>(value), static_cast<size_t>(size));
  if (repeat > 0) TellSink([&] { sink_.AddData(bytes, static_cast<uint64_t>(repeat)); });
}

}  // namespace wavecnt::inline kernel
