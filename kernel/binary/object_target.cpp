#include "kernel/binary/object_target.h"

#include "kernel/binary/elf.h"
#include "kernel/binary/message_pack.h"
#include "kernel/text/target_choice.h"
#include "models/gpu_names.h"
#include "models/target.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

namespace elf = llvm::ELF;

// Code object v2 may name its GPU in a note only.
std::string NameInNote(const Elf& object) {
  const std::string_view note = FindNote(object, "AMD", elf::NT_AMD_HSA_ISA_VERSION);
  if (note.empty()) return "";
  const auto field = [&](uint64_t index) { return NumberAt<uint32_t>(note, 4 * index, "a note"); };
  return fmt::format("gfx{}{}{:x}", field(1), field(2), field(3));
}

// A machine number may be newer than this program. The metadata still names the GPU.
std::string TargetInMetadata(const Elf& object) {
  const std::string_view note = FindNote(object, "AMDGPU", elf::NT_AMDGPU_METADATA);
  std::string id;
  if (note.empty()) return id;
  ForEachPackedValue(note, [&](std::span<const PackedKey> keys, const PackedValue& value) {
    if (keys.size() == 1 && keys[0].name == "amdhsa.target") id = StripTriple(value.text.substr(0, 200));
  });
  return id.substr(0, id.find(':'));
}

std::string_view ReplaySetting(const Elf::Elf_Ehdr& header) {
  if (header.e_ident[elf::EI_OSABI] != elf::ELFOSABI_AMDGPU_HSA ||
      header.e_ident[elf::EI_ABIVERSION] < elf::ELFABIVERSION_AMDGPU_HSA_V4) {
    return (header.e_flags & elf::EF_AMDGPU_FEATURE_XNACK_V3) != 0 ? "" : ":xnack-";
  }
  const uint32_t setting = header.e_flags & elf::EF_AMDGPU_FEATURE_XNACK_V4;
  if (setting == elf::EF_AMDGPU_FEATURE_XNACK_OFF_V4) return ":xnack-";
  return setting == elf::EF_AMDGPU_FEATURE_XNACK_ON_V4 ? ":xnack+" : "";
}

}  // namespace

std::string TargetIdOf(std::string_view code_object) {
  const Elf object = Require(Elf::create(code_object));
  const uint32_t machine = object.getHeader().e_flags & elf::EF_AMDGPU_MACH;
  std::string name(NameOfElfMachine(machine));
  if (name.empty()) name = NameInNote(object);
  if (name.empty() && machine != 0) name = TargetInMetadata(object);
  if (name.empty() && machine != 0) name = fmt::format("machine {:#x}", machine);
  return name.empty() ? "" : name.append(ReplaySetting(object.getHeader()));
}

bool IsBuiltWithoutEcc(std::string_view code_object) {
  const Elf object = Require(Elf::create(code_object));
  const Elf::Elf_Ehdr& header = object.getHeader();
  return header.e_ident[elf::EI_OSABI] == elf::ELFOSABI_AMDGPU_HSA &&
         header.e_ident[elf::EI_ABIVERSION] >= elf::ELFABIVERSION_AMDGPU_HSA_V4 &&
         (header.e_flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V4) == elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4;
}

bool SelectsTarget(std::string_view mcpu, std::string_view target_id) {
  const std::string_view name = TakeUntil(target_id, ':');
  if (mcpu.empty() || name.empty()) return true;
  while (!mcpu.empty()) {
    std::string_view features = TakeUntil(mcpu, ',');
    const std::string_view wanted = TakeUntil(features, ':');
    const bool same_gpu = wanted == name || NumberOfProduct(wanted) == PresentName(name);
    const bool fixes_replay = features.find("xnack") != std::string_view::npos;
    if (same_gpu && (!fixes_replay || features.find(target_id) != std::string_view::npos)) return true;
  }
  return false;
}

void CheckListedTargets(std::string_view mcpu) {
  if (mcpu.find(',') == std::string_view::npos) return;
  while (!mcpu.empty()) {
    std::string_view id = TakeUntil(mcpu, ',');
    const std::string_view name = TakeUntil(id, ':');
    if (FindGpu(NumberOfProduct(PresentName(name))) == nullptr && !IsTooNew(name)) throw StatementError(WhyNoGpu(name));
  }
}

std::string WhyNotDecoded(std::string_view target_id) {
  const std::string_view name = TakeUntil(target_id, ':');
  if (name.empty() || FindGpu(PresentName(name)) != nullptr) return "";
  return fmt::format("holds code for {}, {}", name,
                     IsTooNew(name) ? "which is newer than LLVM 22 and cannot be decoded"
                                    : "a GPU that LLVM 22 does not know and cannot decode");
}

}  // namespace wavecnt::inline kernel
