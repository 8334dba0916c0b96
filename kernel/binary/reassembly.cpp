#include "kernel/binary/reassembly.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/SourceMgr.h>

#include <set>

#include "kernel/binary/elf.h"
#include "kernel/binary/message_pack.h"
#include "kernel/mc/disassembler.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

struct Assembled {
  llvm::SmallString<0> object;
  std::set<int> bad_lines;  // 0 for an error that has no place.
};

Assembled Assemble(const AssemblerSettings& settings, const std::string& text) {
  const LlvmTables& tables = LlvmTables::Get();
  Assembled result;
  const auto record = [](const llvm::SMDiagnostic& diagnostic, void* lines) {
    if (diagnostic.getKind() == llvm::SourceMgr::DK_Error)
      static_cast<std::set<int>*>(lines)->insert(std::max(diagnostic.getLineNo(), 0));
  };
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      tables.target->createMCSubtargetInfo(tables.triple, settings.target.gpu->name, settings.features));
  llvm::SourceMgr sources;
  // After a bad operand LLVM skips to the end of the line, for ever if there is none left.
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text + "\n\n\n\n"), llvm::SMLoc());
  sources.setDiagHandler(record, &result.bad_lines);
  llvm::MCContext context(tables.triple, tables.syntax.get(), tables.registers.get(), subtarget.get(), &sources,
                          &tables.options);
  context.setDiagnosticHandler([&](const llvm::SMDiagnostic& d, auto&&...) { record(d, &result.bad_lines); });
  const std::unique_ptr<llvm::MCObjectFileInfo> file(tables.target->createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(file.get());
  llvm::raw_svector_ostream stream(result.object);
  std::unique_ptr<llvm::MCAsmBackend> backend(
      tables.target->createMCAsmBackend(*subtarget, *tables.registers, tables.options));
  std::unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(stream);
  const std::unique_ptr<llvm::MCStreamer> streamer(tables.target->createMCObjectStreamer(
      tables.triple, context, std::move(backend), std::move(writer),
      std::unique_ptr<llvm::MCCodeEmitter>(tables.target->createMCCodeEmitter(*tables.instructions, context)),
      *subtarget));
  const std::unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, *streamer, *tables.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> target_parser(
      tables.target->createMCAsmParser(*subtarget, *parser, *tables.instructions, tables.options));
  parser->setTargetParser(*target_parser);
  if (parser->Run(false) && result.bad_lines.empty()) result.bad_lines.insert(0);
  return result;
}

std::string_view CodeOf(std::string_view object) {
  const Elf elf = Require(Elf::create(object));
  for (const Elf::Elf_Shdr& section : Require(elf.sections())) {
    if ((section.sh_flags & llvm::ELF::SHF_EXECINSTR) != 0) return Contents(elf, section);
  }
  return {};
}

}  // namespace

std::vector<std::string> AssembleEach(const AssemblerSettings& settings, std::span<const std::string> pieces,
                                      size_t room) {
  constexpr int kMostRounds = 4;
  std::vector<bool> is_bad(pieces.size());
  std::vector<std::string> encodings(pieces.size());
  for (int round = 0; round < kMostRounds; ++round) {
    std::string text = settings.prologue;
    std::vector<int> last_lines;
    auto line = static_cast<int>(CountLineEnds(text));
    for (size_t index = 0; index < pieces.size(); ++index) {
      const std::string own =
          fmt::format("{}\n.org {}, 0xff\n", is_bad[index] ? "" : pieces[index], (index + 1) * room);
      text += own;
      last_lines.push_back(line += static_cast<int>(CountLineEnds(own)));
    }
    const Assembled assembled = Assemble(settings, text);
    for (const int bad : assembled.bad_lines) {
      const auto piece = std::ranges::lower_bound(last_lines, bad);
      if (piece != last_lines.end()) is_bad[static_cast<size_t>(piece - last_lines.begin())] = true;
    }
    if (!assembled.bad_lines.empty()) continue;
    const std::string_view code = CodeOf(assembled.object.str());
    for (size_t index = 0; index < pieces.size(); ++index) {
      if (!is_bad[index]) encodings[index] = Slice(code, index * room, room, "an instruction");
    }
    break;
  }
  return encodings;
}

std::optional<std::string> SpellMetadata(const AssemblerSettings& settings, std::string_view packed) {
  llvm::msgpack::Document document;
  if (!IsPlainMessagePack(packed) || !document.readFromBlob(packed, false)) return std::nullopt;
  std::string text = ".amdgpu_metadata\n";
  llvm::raw_string_ostream stream(text);
  document.toYAML(stream);
  text += ".end_amdgpu_metadata\n";
  const Assembled assembled = Assemble(settings, settings.prologue + text);
  if (!assembled.bad_lines.empty()) return std::nullopt;
  const Elf object = Require(Elf::create(assembled.object.str()));
  return FindNote(object, "AMDGPU", llvm::ELF::NT_AMDGPU_METADATA) == packed ? std::optional(text) : std::nullopt;
}

std::vector<std::string> SpellEach(const AssemblerSettings& settings, std::span<const std::string_view> encodings) {
  Disassembler disassembler(settings.target, MakeSubtarget(settings.target, ""));
  std::vector<std::string> texts;
  texts.reserve(encodings.size());
  for (const std::string_view bytes : encodings) {
    llvm::MCInst inst;
    texts.push_back(disassembler.Decode(bytes, inst) == bytes.size() ? disassembler.Spell(inst) : "");
  }
  return texts;
}

}  // namespace wavecnt::inline kernel
