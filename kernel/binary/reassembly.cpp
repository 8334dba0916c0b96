#include "kernel/binary/reassembly.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>

#include <algorithm>

#include "kernel/binary/elf.h"
#include "kernel/binary/message_pack.h"
#include "kernel/mc/disassembler.h"
#include "kernel/mc/object_assembler.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

AssembledObject Assemble(const AssemblerSettings& settings, const std::string& text) {
  const LlvmTables& tables = LlvmTables::Get();
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      tables.target->createMCSubtargetInfo(tables.triple, settings.target.gpu->name, settings.features));
  return AssembleObject(*subtarget, text);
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
    const AssembledObject assembled = Assemble(settings, text);
    for (const AssemblyError& error : assembled.errors) {
      const auto piece = std::ranges::lower_bound(last_lines, error.line);
      if (piece != last_lines.end()) is_bad[static_cast<size_t>(piece - last_lines.begin())] = true;
    }
    if (!assembled.errors.empty()) continue;
    const std::string_view code = CodeOf(assembled.bytes);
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
  const AssembledObject assembled = Assemble(settings, settings.prologue + text);
  if (!assembled.errors.empty()) return std::nullopt;
  const Elf object = Require(Elf::create(assembled.bytes));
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
