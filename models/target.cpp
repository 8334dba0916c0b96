#include "models/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

namespace wavecnt::inline models {
namespace {

using enum Family;
using enum Quirk;

// A generic target takes the strictest rules of its GPUs.
constexpr auto kGpus = std::to_array<Gpu>({
    {"gfx600", 0x20, kGfx6, "gfx6", {}},
    {"gfx601", 0x21, kGfx6, "gfx6", {}},
    {"gfx602", 0x3a, kGfx6, "gfx6", {}},
    {"gfx700", 0x22, kGfx7, "gfx6", {}},
    {"gfx701", 0x23, kGfx7, "gfx6", {kFastDouble}},
    {"gfx702", 0x24, kGfx7, "gfx6", {}},
    {"gfx703", 0x25, kGfx7, "gfx6", {}},
    {"gfx704", 0x26, kGfx7, "gfx6", {}},
    {"gfx705", 0x3b, kGfx7, "gfx6", {}},
    {"gfx801", 0x28, kGfx8, "gcn", {kXnack, kFastDouble}},
    {"gfx802", 0x29, kGfx8, "gcn", {}},
    {"gfx803", 0x2a, kGfx8, "gcn", {}},
    {"gfx805", 0x3c, kGfx8, "gcn", {}},
    {"gfx810", 0x2b, kGfx8, "gcn", {kXnack}},
    {"gfx900", 0x2c, kGfx9, "gcn", {kXnack}},
    {"gfx902", 0x2d, kGfx9, "gcn", {kXnack}},
    {"gfx904", 0x2e, kGfx9, "gcn", {kXnack}},
    {"gfx906", 0x2f, kGfx9, "gcn", {kXnack, kFastDouble}},
    {"gfx909", 0x31, kGfx9, "gcn", {kXnack}},
    {"gfx90c", 0x32, kGfx9, "gcn", {kXnack}},
    {"gfx9-generic", 0x51, kGfx9, "gcn", {kXnack}},
    {"gfx908", 0x30, kGfx908, "gfx908", {kXnack, kFastDouble}},
    {"gfx90a", 0x3f, kGfx90a, "gfx90a", {kXnack, kFastDouble}},
    {"gfx942", 0x4c, kGfx942, "gfx942", {kXnack, kFastDouble}},
    {"gfx9-4-generic", 0x5f, kGfx950, "gfx942", {kXnack, kFastDouble}},
    {"gfx950", 0x4f, kGfx950, "gfx950", {kXnack, kFastDouble}},
    {"gfx1010", 0x33, kGfx101, "gfx10", {kXnack}},
    {"gfx1011", 0x34, kGfx101, "gfx10", {kXnack}},
    {"gfx1012", 0x35, kGfx101, "gfx10", {kXnack}},
    {"gfx1013", 0x42, kGfx101, "gfx10", {kXnack}},
    {"gfx10-1-generic", 0x52, kGfx101, "gfx10", {kXnack}},
    {"gfx1030", 0x36, kGfx103, "gfx103", {}},
    {"gfx1031", 0x37, kGfx103, "gfx103", {}},
    {"gfx1032", 0x38, kGfx103, "gfx103", {}},
    {"gfx1033", 0x39, kGfx103, "gfx103", {}},
    {"gfx1034", 0x3e, kGfx103, "gfx103", {}},
    {"gfx1035", 0x3d, kGfx103, "gfx103", {}},
    {"gfx1036", 0x45, kGfx103, "gfx103", {}},
    {"gfx10-3-generic", 0x53, kGfx103, "gfx103", {}},
    {"gfx1100", 0x41, kGfx11, "gfx11", {kTransUse, kLargeVectorFile}},
    {"gfx1101", 0x46, kGfx11, "gfx11", {kTransUse, kLargeVectorFile}},
    {"gfx1102", 0x47, kGfx11, "gfx11", {kTransUse}},
    {"gfx1103", 0x44, kGfx11, "gfx11", {kTransUse}},
    {"gfx1150", 0x43, kGfx11, "gfx115", {kExportPriority, kPointSample}},
    {"gfx1151", 0x4a, kGfx11, "gfx115", {kExportPriority, kPointSample, kLargeVectorFile}},
    {"gfx1152", 0x55, kGfx11, "gfx115", {kExportPriority, kPointSample}},
    {"gfx1153", 0x58, kGfx11, "gfx115", {kExportPriority}},
    {"gfx11-generic", 0x54, kGfx11, "gfx11", {kTransUse, kExportPriority, kPointSample}},
    {"gfx1200", 0x48, kGfx12, "gfx12", {kLargeVectorFile}},
    {"gfx1201", 0x4e, kGfx12, "gfx12", {kLargeVectorFile}},
    {"gfx12-generic", 0x59, kGfx12, "gfx12", {kLargeVectorFile}},
    {"gfx1250", 0x49, kGfx125, "gfx125", {kXnack, kModeResetsMsb}},
    {"gfx1251", 0x5a, kGfx125, "gfx125", {kXnack, kFastDouble, kSlowWmma}},
});

}  // namespace

std::span<const Gpu> AllGpus() { return kGpus; }

const Gpu* FindGpu(std::string_view name) {
  const auto* found = std::ranges::find(kGpus, name, &Gpu::name);
  return found == kGpus.end() ? nullptr : found;
}

std::string FamilyNames(Families families) {
  constexpr std::array<std::string_view, Index(kNewestFamily) + 1> kNames = {
      "gfx6",   "gfx7",    "gfx8",    "gfx900", "gfx908",  "gfx90a", "gfx942",
      "gfx950", "gfx10.1", "gfx10.3", "gfx11",  "gfx12.0", "gfx1250"};
  std::vector<std::string_view> names;
  for (const Family family : families) names.push_back(kNames[Index(family)]);
  const auto first = static_cast<size_t>(std::ranges::find(kNames, names.front()) - kNames.begin());
  if (names.size() > 2 && kNames[first + names.size() - 1] == names.back())
    return fmt::format("{} to {}", names.front(), names.back());
  return fmt::format("{}", fmt::join(names, ", "));
}

Target DefaultTarget(const Gpu& gpu) {
  // Before gfx9 there are no global_* instructions, so flat_* is how code reaches global memory.
  return {.gpu = &gpu,
          .wave_size = gpu.family >= kGfx101 ? 32 : 64,
          .xnack = gpu.quirks.Has(kXnack),
          .flat_is_global = gpu.family < kGfx9,
          .has_ecc = kGfx908 <= gpu.family && gpu.family <= kGfx950};
}

}  // namespace wavecnt::inline models
