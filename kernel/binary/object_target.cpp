#include "kernel/binary/object_target.h"

#include <array>

#include "kernel/binary/elf.h"
#include "kernel/text/scan.h"

namespace wavecnt {
namespace {

namespace elf = llvm::ELF;

// By the machine number in the header's flags. LLVM's own look-up has no answer for a number that it does not know.
constexpr uint32_t kFirstMachine = elf::EF_AMDGPU_MACH_AMDGCN_FIRST;
constexpr std::array<std::string_view, 64> kMachines = {"gfx600",
                                                        "gfx601",
                                                        "gfx700",
                                                        "gfx701",
                                                        "gfx702",
                                                        "gfx703",
                                                        "gfx704",
                                                        "",
                                                        "gfx801",
                                                        "gfx802",
                                                        "gfx803",
                                                        "gfx810",
                                                        "gfx900",
                                                        "gfx902",
                                                        "gfx904",
                                                        "gfx906",
                                                        "gfx908",
                                                        "gfx909",
                                                        "gfx90c",
                                                        "gfx1010",
                                                        "gfx1011",
                                                        "gfx1012",
                                                        "gfx1030",
                                                        "gfx1031",
                                                        "gfx1032",
                                                        "gfx1033",
                                                        "gfx602",
                                                        "gfx705",
                                                        "gfx805",
                                                        "gfx1035",
                                                        "gfx1034",
                                                        "gfx90a",
                                                        "gfx940",
                                                        "gfx1100",
                                                        "gfx1013",
                                                        "gfx1150",
                                                        "gfx1103",
                                                        "gfx1036",
                                                        "gfx1101",
                                                        "gfx1102",
                                                        "gfx1200",
                                                        "gfx1250",
                                                        "gfx1151",
                                                        "gfx941",
                                                        "gfx942",
                                                        "",
                                                        "gfx1201",
                                                        "gfx950",
                                                        "",
                                                        "gfx9-generic",
                                                        "gfx10-1-generic",
                                                        "gfx10-3-generic",
                                                        "gfx11-generic",
                                                        "gfx1152",
                                                        "",
                                                        "",
                                                        "gfx1153",
                                                        "gfx12-generic",
                                                        "gfx1251",
                                                        "",
                                                        "",
                                                        "",
                                                        "",
                                                        "gfx9-4-generic"};

// Code object v2 may name its GPU in a note only.
std::string NameInNote(const Elf& object) {
  const std::string_view note = FindNote(object, "AMD", elf::NT_AMD_HSA_ISA_VERSION);
  if (note.empty()) return "";
  const auto field = [&](uint64_t index) { return NumberAt<uint32_t>(note, 4 * index, "a note"); };
  return fmt::format("gfx{}{}{:x}", field(1), field(2), field(3));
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
  const uint32_t index = machine - kFirstMachine;
  std::string name(index < kMachines.size() ? kMachines[index] : "");
  if (name.empty()) name = NameInNote(object);
  if (name.empty() && machine != 0) name = fmt::format("machine {:#x}", machine);
  return name.empty() ? "" : name.append(ReplaySetting(object.getHeader()));
}

bool SelectsTarget(std::string_view mcpu, std::string_view target_id) {
  const std::string_view name = TakeUntil(target_id, ':');
  if (mcpu.empty() || name.empty()) return true;
  while (!mcpu.empty()) {
    std::string_view features = TakeUntil(mcpu, ',');
    const std::string_view wanted = TakeUntil(features, ':');
    const bool same_gpu = wanted == name || (wanted == "gfx942" && (name == "gfx940" || name == "gfx941"));
    const bool fixes_replay = features.find("xnack") != std::string_view::npos;
    if (same_gpu && (!fixes_replay || features.find(target_id) != std::string_view::npos)) return true;
  }
  return false;
}

}  // namespace wavecnt
