// The GPUs that wavecnt knows. A family is a set of GPUs with the same counters and hazards.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/enum_set.h"

namespace wavecnt {

enum class Family : uint8_t {
  kGfx6,
  kGfx7,
  kGfx8,
  kGfx9,
  kGfx908,
  kGfx90a,
  kGfx942,
  kGfx950,
  kGfx101,
  kGfx103,
  kGfx11,
  kGfx12,
  kGfx125,
};
using Families = EnumSet<Family>;

// What sets a GPU apart within its family.
enum class Quirk : uint8_t {
  kXnack,            // Can replay memory instructions after a page fault.
  kPointSample,      // May turn a simple sample into a plain load.
  kTransUse,         // Does not interlock on a transcendental's result.
  kExportPriority,   // Needs its priority lowered after a run of exports.
  kLargeVectorFile,  // Has half as many VGPRs again.
  kFastDouble,       // Runs 64-bit floats at half rate or better.
};

struct Gpu {
  std::string_view name;
  uint8_t elf_machine;  // In the flags of an object's header.
  Family family;
  std::string_view timing_model;  // A file under models/timing, without its extension.
  EnumSet<Quirk> quirks;
};

std::span<const Gpu> AllGpus();
const Gpu* FindGpu(std::string_view name);

// The name that an object's machine number stands for, which may be a retired one; empty if it is not known.
std::string_view NameOfElfMachine(uint32_t machine);

// A retired GPU is read as its successor. Any other name stays as it is.
std::string_view PresentName(std::string_view name);

// A GPU and the settings that code was built for.
struct Target {
  const Gpu* gpu = nullptr;
  int wave_size = 64;
  bool xnack = false;           // Replay is on, or the code must also run with it on.
  bool flat_is_global = false;  // No flat_* address lands in LDS or scratch.

  Family family() const { return gpu->family; }
  bool Is(Family wanted) const { return family() == wanted; }
  bool AtLeast(Family oldest) const { return family() >= oldest; }
  bool Has(Quirk quirk) const { return gpu->quirks.Has(quirk); }
  bool IsRdna() const { return AtLeast(Family::kGfx101); }
};

// The settings that a compiler picks when it is given only the GPU's name.
Target DefaultTarget(const Gpu& gpu);

}  // namespace wavecnt
