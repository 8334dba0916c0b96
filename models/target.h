// The GPUs that wavecnt knows. A family is a set of GPUs with the same counters and hazards.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/enum_set.h"

namespace wavecnt::inline models {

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
inline constexpr Family kNewestFamily = Family::kGfx125;

// Generations follow one another in this order, CDNA before RDNA.
constexpr Families FamiliesFrom(Family oldest) { return Families::Range(oldest, kNewestFamily); }

// "gfx90a", "gfx10.3, gfx11" or "gfx6 to gfx950".
std::string FamilyNames(Families families);

// What sets a GPU apart within its family.
enum class Quirk : uint8_t {
  kXnack,            // Can replay memory instructions after a page fault.
  kPointSample,      // May turn a simple sample into a plain load.
  kTransUse,         // Does not interlock on a transcendental's result.
  kExportPriority,   // Needs its priority lowered after a run of exports.
  kLargeVectorFile,  // Has half as many VGPRs again.
  kFastDouble,       // Runs 64-bit floats at half rate or better.
  kSlowWmma,         // Takes 16 or 32 cycles for each WMMA.
  kModeResetsMsb,    // An s_setreg_imm32_b32 of any field of MODE also sets the VGPR MSBs, from the literal's bits 12
                     // to 19.
};

// What whole families do. Code outside models/ asks for one of these and never names a family, so that a new family
// inherits each that FamiliesWith leaves open-ended.
enum class Capability : uint8_t {
  // Waves and registers.
  kWave32,  // Its SIMDs are 32 lanes wide, and run a wave64 in two halves.
  kWave64,
  kWorkgroupProcessor,    // A workgroup may spread over two compute units.
  kMemoryOrderedBit,      // The descriptor says whether samples return in order with loads.
  kSeparateAccumulators,  // AGPRs are a file of their own.
  kUnifiedAccumulators,   // AGPRs follow the VGPRs in one file.
  kVgprMsb,               // It has 1024 VGPRs, and s_set_vgpr_msb gives their top bits.
  kHalfRegisters,         // v0.l and v0.h
  kKeepsUpperHalf,        // Every 16-bit result leaves the rest of its register alone.
  kPackedThreadIds,       // v0 starts with all three, in ten bits each.
  kIdsInTrapRegisters,    // A wave starts with its number in ttmp8.
  kApertureInQueue,       // No register says where LDS lies among flat addresses.
  kReversedShiftDpp,      // DPP permutes the value of v_lshlrev and its kin, and not the count.
  kSgprBlocksOf16,        // A wave is given SGPRs by 16, and not by 8.
  // Memory.
  kLdsLimitInM0,
  kOwnScratch,  // The hardware sets up a wave's scratch base by itself.
  kStoreDataOnExpcnt,
  kScopeBits,              // sc0 and sc1
  kScopeField,             // scope:SCOPE_DEV
  kDeviceScopeReachesL2,   // Each die has an L2 of its own.
  kKeepsLocalLines,        // No invalidate takes the device's own memory out of L2.
  kVectorSoftClauses,      // A page fault replays a run of vector memory instructions, as well as one of scalar ones.
  kHardClauses,            // s_clause
  kTranslationCounter,     // xcnt, and the replay mode that needs it.
  kUnorderedCacheControl,  // Invalidates and write-backs of the device's scope keep no order with loads and stores.
  kLongBufferBase,         // A buffer descriptor has 57 bits of address, and its other fields have moved.
  kLanesWrittenApart,      // A load in flight leaves the other lanes of its registers free.
  // Scheduling.
  kUnsettledErrata,   // Compilers are still gaining workarounds for it, so no padding can be shown to be needless.
  kAluCounters,       // It counts outstanding ALU writes by kind, and not by register.
  kDelayAlu,          // s_delay_alu
  kExpertScheduling,  // s_setreg can switch interlocks off.
  kFreeAluWait,       // s_wait_alu takes no issue slot.
  kTracesBarrierOnArrival,
  // Encodings and tools.
  kDisassembler,  // LLVM has one.
  kRdnaEncoding,
  kDualIssue,           // VOPD
  kDualSharesVgprs,     // Both its halves may read one VGPR, though they may not read two of one bank.
  kWideMemoryEncoding,  // VFLAT and VBUFFER take three words.
  kLongLiterals,        // Of 64 bits.
  kBranchOffsetBug,     // The assembler adds a nop after a branch that would span 0x3f words.
};

[[gnu::always_inline]] constexpr Families FamiliesWith(Capability capability) {
  using enum Capability;
  using enum Family;
  switch (capability) {
    case kWave64:
      return Families::Range(kGfx6, kGfx12);
    case kWave32:
    case kKeepsUpperHalf:
    case kMemoryOrderedBit:
    case kHardClauses:
    case kAluCounters:
    case kRdnaEncoding:
      return FamiliesFrom(kGfx101);
    case kWorkgroupProcessor:
      return Families::Range(kGfx101, kGfx12);
    case kSeparateAccumulators:
      return {kGfx908};
    case kUnifiedAccumulators:
    case kKeepsLocalLines:
      return Families::Range(kGfx90a, kGfx950);
    case kLanesWrittenApart:
      return Families::Range(kGfx6, kGfx103);
    case kVgprMsb:
    case kLongLiterals:
    case kLongBufferBase:
    case kUnorderedCacheControl:
    case kUnsettledErrata:
    case kTranslationCounter:
      return FamiliesFrom(kGfx125);
    case kHalfRegisters:
    case kDelayAlu:
    case kTracesBarrierOnArrival:
    case kDualIssue:
      return FamiliesFrom(kGfx11);
    case kPackedThreadIds:
      return Families::Range(kGfx90a, kGfx950) | FamiliesFrom(kGfx11);
    case kLdsLimitInM0:
    case kApertureInQueue:
      return Families::Range(kGfx6, kGfx8);
    case kOwnScratch:
      return Families{kGfx942, kGfx950} | FamiliesFrom(kGfx11);
    case kStoreDataOnExpcnt:
      return {kGfx6};
    case kScopeBits:
    case kDeviceScopeReachesL2:
      return {kGfx942, kGfx950};
    case kScopeField:
    case kIdsInTrapRegisters:
    case kExpertScheduling:
    case kFreeAluWait:
    case kDualSharesVgprs:
    case kWideMemoryEncoding:
      return FamiliesFrom(kGfx12);
    case kVectorSoftClauses:
      return Families::Range(kGfx6, kGfx950);
    case kReversedShiftDpp:
      return Families::Range(kGfx8, kGfx103);
    case kSgprBlocksOf16:
    case kDisassembler:
      return FamiliesFrom(kGfx8);
    case kBranchOffsetBug:
      return {kGfx101};
  }
  return {};
}

struct Gpu {
  std::string_view name;
  uint8_t elf_machine;  // In the flags of an object's header.
  Family family;
  std::string_view timing_model;  // A file under models/timing, without its extension.
  EnumSet<Quirk> quirks;
};

std::span<const Gpu> AllGpus();
const Gpu* FindGpu(std::string_view name);

enum class CallingConvention : uint8_t {
  kLlvm,  // Links through s[30:31]. Anything may be in flight on entry, and the callee drains it.
  kGcc,   // Links through s[18:19]. No load is in flight at a call or a return.
};

// A GPU and the settings that code was built for.
struct Target {
  const Gpu* gpu = nullptr;
  int wave_size = 64;
  bool xnack = false;           // Replay is on, or the code must also run with it on.
  bool flat_is_global = false;  // No flat_* address lands in LDS or scratch.
  bool xnack_is_stated = false;
  bool has_ecc = false;  // Registers have ECC, so a load of 16 bits clears the other half.
  CallingConvention convention = CallingConvention::kLlvm;
  EnumSet<Quirk> added_quirks = {};  // Of a generic target that is read as `gpu`.

  Family family() const { return gpu->family; }
  bool Has(Quirk quirk) const { return (gpu->quirks | added_quirks).Has(quirk); }
  bool Has(Capability capability) const { return FamiliesWith(capability).Has(family()); }
  bool StatesScopes() const { return Has(Capability::kScopeBits) || Has(Capability::kScopeField); }
  bool MayReplayWithCounter() const { return xnack && Has(Capability::kTranslationCounter); }
  bool HasBothWaveSizes() const { return Has(Capability::kWave32) && Has(Capability::kWave64); }
  // In how many parts a SIMD of 32 lanes runs a wave; 1 on the wider ones.
  int Halves() const { return Has(Capability::kWave32) ? wave_size / 32 : 1; }

  bool operator==(const Target&) const = default;
};

// The most LDS that one workgroup can have. The hardware drops an access beyond what it has.
inline uint32_t MostLdsBytes(const Target& target) {
  return (target.family() >= Family::kGfx125 ? 320 : target.family() == Family::kGfx950 ? 160 : 64) * 1024;
}

// The settings that a compiler picks when it is given only the GPU's name.
Target DefaultTarget(const Gpu& gpu);

}  // namespace wavecnt::inline models
