#include "models/target.h"

#include <algorithm>
#include <array>

namespace wavecnt {
namespace {

using enum Family;
using enum Quirk;

constexpr auto kGpus = std::to_array<Gpu>({
    {"gfx600", kGfx6, "gcn", {}},
    {"gfx601", kGfx6, "gcn", {}},
    {"gfx602", kGfx6, "gcn", {}},
    {"gfx700", kGfx7, "gcn", {}},
    {"gfx701", kGfx7, "gcn", {kFastDouble}},
    {"gfx702", kGfx7, "gcn", {}},
    {"gfx703", kGfx7, "gcn", {}},
    {"gfx704", kGfx7, "gcn", {}},
    {"gfx705", kGfx7, "gcn", {}},
    {"gfx801", kGfx8, "gcn", {kXnack, kFastDouble}},
    {"gfx802", kGfx8, "gcn", {}},
    {"gfx803", kGfx8, "gcn", {}},
    {"gfx805", kGfx8, "gcn", {}},
    {"gfx810", kGfx8, "gcn", {kXnack}},
    {"gfx900", kGfx9, "gcn", {kXnack}},
    {"gfx902", kGfx9, "gcn", {kXnack}},
    {"gfx904", kGfx9, "gcn", {kXnack}},
    {"gfx906", kGfx9, "gcn", {kXnack, kFastDouble}},
    {"gfx909", kGfx9, "gcn", {kXnack}},
    {"gfx90c", kGfx9, "gcn", {kXnack}},
    {"gfx9-generic", kGfx9, "gcn", {kXnack}},
    {"gfx908", kGfx908, "gfx908", {kXnack, kFastDouble}},
    {"gfx90a", kGfx90a, "gfx90a", {kXnack, kFastDouble}},
    {"gfx942", kGfx942, "gfx942", {kXnack, kFastDouble}},
    {"gfx9-4-generic", kGfx942, "gfx942", {kXnack, kFastDouble}},
    {"gfx950", kGfx950, "gfx950", {kXnack, kFastDouble}},
    {"gfx1010", kGfx101, "gfx10", {kXnack}},
    {"gfx1011", kGfx101, "gfx10", {kXnack}},
    {"gfx1012", kGfx101, "gfx10", {kXnack}},
    {"gfx1013", kGfx101, "gfx10", {kXnack}},
    {"gfx10-1-generic", kGfx101, "gfx10", {kXnack}},
    {"gfx1030", kGfx103, "gfx103", {}},
    {"gfx1031", kGfx103, "gfx103", {}},
    {"gfx1032", kGfx103, "gfx103", {}},
    {"gfx1033", kGfx103, "gfx103", {}},
    {"gfx1034", kGfx103, "gfx103", {}},
    {"gfx1035", kGfx103, "gfx103", {}},
    {"gfx1036", kGfx103, "gfx103", {}},
    {"gfx10-3-generic", kGfx103, "gfx103", {}},
    {"gfx1100", kGfx11, "gfx11", {kTransUse, kLargeVectorFile}},
    {"gfx1101", kGfx11, "gfx11", {kTransUse, kLargeVectorFile}},
    {"gfx1102", kGfx11, "gfx11", {kTransUse}},
    {"gfx1103", kGfx11, "gfx11", {kTransUse}},
    {"gfx1150", kGfx11, "gfx115", {kExportPriority, kPointSample}},
    {"gfx1151", kGfx11, "gfx115", {kExportPriority, kPointSample, kLargeVectorFile}},
    {"gfx1152", kGfx11, "gfx115", {kExportPriority, kPointSample}},
    {"gfx1153", kGfx11, "gfx115", {kExportPriority}},
    {"gfx11-generic", kGfx11, "gfx11", {kTransUse, kExportPriority, kPointSample}},
    {"gfx1200", kGfx12, "gfx12", {kLargeVectorFile}},
    {"gfx1201", kGfx12, "gfx12", {kLargeVectorFile}},
    {"gfx12-generic", kGfx12, "gfx12", {}},
    {"gfx1250", kGfx125, "gfx125", {kXnack}},
    {"gfx1251", kGfx125, "gfx125", {kXnack, kFastDouble}},
});

}  // namespace

std::span<const Gpu> AllGpus() { return kGpus; }

const Gpu* FindGpu(std::string_view name) {
  const auto* found = std::ranges::find(kGpus, name, &Gpu::name);
  return found == kGpus.end() ? nullptr : found;
}

Target DefaultTarget(const Gpu& gpu) {
  // Before gfx9 there are no global_* instructions, so flat_* is how code reaches global memory.
  return {.gpu = &gpu,
          .wave_size = gpu.family >= kGfx101 ? 32 : 64,
          .xnack = gpu.quirks.Has(kXnack),
          .flat_is_global = gpu.family < kGfx9};
}

}  // namespace wavecnt
