#include "kernel/mc/object_assembler.h"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>

#include "kernel/input_error.h"
#include "kernel/mc/machine.h"

namespace wavecnt::inline kernel {
namespace {

// LLVM knows the size of a fill that depends on labels only as it writes it, and only an exception stops it then.
class BoundedStream : public llvm::raw_pwrite_stream {
 public:
  BoundedStream(AssembledObject& object, uint64_t most_bytes)
      : raw_pwrite_stream(/*Unbuffered=*/true), object_(object), most_bytes_(most_bytes) {}

 private:
  void write_impl(const char* data, size_t size) override {
    object_.is_too_large = object_.bytes.size() + size > most_bytes_;
    if (object_.is_too_large) throw StatementError("the object is too large");
    object_.bytes.append(data, size);
  }
  void pwrite_impl(const char* data, size_t size, uint64_t offset) override {
    object_.bytes.replace(offset, size, data, size);
  }
  uint64_t current_pos() const override { return object_.bytes.size(); }

  AssembledObject& object_;
  uint64_t most_bytes_;
};

void RecordAssemblyError(const llvm::SMDiagnostic& diagnostic, void* object) {
  if (diagnostic.getKind() != llvm::SourceMgr::DK_Error) return;
  static_cast<AssembledObject*>(object)->errors.push_back(
      {std::max(diagnostic.getLineNo(), 0), diagnostic.getMessage().str()});
}

}  // namespace

AssembledObject AssembleObject(const llvm::MCSubtargetInfo& subtarget, std::string_view text, uint64_t most_bytes) {
  const LlvmTables& tables = LlvmTables::Get();
  AssembledObject object;
  llvm::SourceMgr sources;
  // After a bad operand LLVM skips to the end of the line, for ever if there is none left.
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(std::string(text) + "\n\n\n\n"), llvm::SMLoc());
  sources.setDiagHandler(RecordAssemblyError, &object);
  llvm::MCContext context(tables.triple, tables.syntax.get(), tables.registers.get(), &subtarget, &sources,
                          &tables.options);
  context.setDiagnosticHandler([&](const llvm::SMDiagnostic& d, auto&&...) { RecordAssemblyError(d, &object); });
  const std::unique_ptr<llvm::MCObjectFileInfo> file(tables.target->createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(file.get());
  BoundedStream stream(object, most_bytes);
  std::unique_ptr<llvm::MCAsmBackend> backend(
      tables.target->createMCAsmBackend(subtarget, *tables.registers, tables.options));
  std::unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(stream);
  const std::unique_ptr<llvm::MCStreamer> streamer(tables.target->createMCObjectStreamer(
      tables.triple, context, std::move(backend), std::move(writer),
      std::unique_ptr<llvm::MCCodeEmitter>(tables.target->createMCCodeEmitter(*tables.instructions, context)),
      subtarget));
  const std::unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, *streamer, *tables.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> target_parser(
      tables.target->createMCAsmParser(subtarget, *parser, *tables.instructions, tables.options));
  parser->setTargetParser(*target_parser);
  try {
    if (parser->Run(false) && object.errors.empty()) object.errors.push_back({0, "it does not assemble"});
  } catch (const StatementError& error) {
    object.errors.push_back({0, error.what()});
  }
  return object;
}

}  // namespace wavecnt::inline kernel
