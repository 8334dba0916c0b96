#include "models/gpu_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "models/target.h"

namespace wavecnt::inline models {
namespace {

struct OtherName {
  std::string_view name;
  uint8_t elf_machine;       // 0 if it has none of its own.
  std::string_view read_as;  // Empty if no GPU that LLVM knows has its instructions.
  EnumSet<Quirk> added_quirks = {};
};

constexpr auto kOtherNames = std::to_array<OtherName>({
    {"gfx940", 0x40, "gfx942"},
    {"gfx941", 0x4b, "gfx942"},
    {"gfx1154", 0x57, "gfx1153"},
    {"gfx1250-strict", 0, "gfx1250"},
    {"gfx12-5-generic", 0x5b, "gfx1251", {Quirk::kModeResetsMsb}},  // The stricter of its two, but for this.
    {"gfx1170", 0x5d, ""},
    {"gfx1171", 0x5e, ""},
    {"gfx1172", 0x5c, ""},
    {"gfx11-7-generic", 0x62, ""},
    {"gfx1310", 0x50, ""},
    {"gfx13-generic", 0x63, ""},
});

struct Product {
  std::string_view name;
  std::string_view number;
};

// LLVM's names, and then Mesa's.
constexpr auto kProducts = std::to_array<Product>({
    {"tahiti", "gfx600"},   {"pitcairn", "gfx601"}, {"verde", "gfx601"},      {"hainan", "gfx602"},
    {"oland", "gfx602"},    {"kaveri", "gfx700"},   {"hawaii", "gfx701"},     {"kabini", "gfx703"},
    {"mullins", "gfx703"},  {"bonaire", "gfx704"},  {"carrizo", "gfx801"},    {"iceland", "gfx802"},
    {"tonga", "gfx802"},    {"fiji", "gfx803"},     {"polaris10", "gfx803"},  {"polaris11", "gfx803"},
    {"tongapro", "gfx805"}, {"stoney", "gfx810"},   {"polaris12", "gfx803"},  {"vegam", "gfx803"},
    {"vega10", "gfx900"},   {"raven", "gfx902"},    {"vega12", "gfx904"},     {"vega20", "gfx906"},
    {"raven2", "gfx909"},   {"renoir", "gfx90c"},   {"navi10", "gfx1010"},    {"navi12", "gfx1011"},
    {"navi14", "gfx1012"},  {"navi21", "gfx1030"},  {"navi22", "gfx1031"},    {"navi23", "gfx1032"},
    {"vangogh", "gfx1033"}, {"navi24", "gfx1034"},  {"rembrandt", "gfx1035"}, {"raphael_mendocino", "gfx1036"},
    {"navi31", "gfx1100"},  {"navi32", "gfx1101"},  {"navi33", "gfx1102"},    {"phoenix", "gfx1103"},
});

const OtherName* FindOtherName(std::string_view name) {
  const auto* found = std::ranges::find(kOtherNames, name, &OtherName::name);
  return found == kOtherNames.end() ? nullptr : found;
}

}  // namespace

std::string_view NameOfElfMachine(uint32_t machine) {
  if (machine == 0) return "";
  const std::span<const Gpu> gpus = AllGpus();
  if (const auto gpu = std::ranges::find(gpus, machine, &Gpu::elf_machine); gpu != gpus.end()) return gpu->name;
  const auto* other = std::ranges::find(kOtherNames, machine, &OtherName::elf_machine);
  return other == kOtherNames.end() ? "" : other->name;
}

std::string_view PresentName(std::string_view name) {
  const OtherName* other = FindOtherName(name);
  return other == nullptr || other->read_as.empty() ? name : other->read_as;
}

EnumSet<Quirk> AddedQuirks(std::string_view name) {
  const OtherName* other = FindOtherName(name);
  return other == nullptr ? EnumSet<Quirk>() : other->added_quirks;
}

std::string_view NumberOfProduct(std::string_view name) {
  const auto* product = std::ranges::find(kProducts, name, &Product::name);
  return product == kProducts.end() ? name : product->number;
}

bool IsTooNew(std::string_view name) {
  const OtherName* other = FindOtherName(name);
  return other != nullptr && other->read_as.empty();
}

std::string WhyNoGpu(std::string_view name) {
  if (IsTooNew(name)) return fmt::format("{} is newer than LLVM 22, which cannot decode its instructions", name);
  return fmt::format("unknown target '{}'; `wavecnt targets` lists them", name);
}

}  // namespace wavecnt::inline models
