// A memory instruction, decoded for running.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emulator/memory/atomics.h"
#include "emulator/register_file.h"
#include "kernel/machine_instruction.h"
#include "models/transposed_loads.h"

namespace wavecnt::inline emulator {

// How it works out an address in global memory or scratch.
enum class AddressForm : uint8_t { kNone, kGlobal, kFlat, kScratch, kBuffer, kScalar, kScalarBuffer };

// ... and one in LDS. A direct load has both.
enum class LdsForm : uint8_t {
  kNone,
  kRegister,
  kByLane,   // M0, and then one place for each lane.
  kCounter,  // One word for the wave, as for ds_append.
  kOperand,  // One value for the wave, which a VALU instruction takes as lds_direct.
  kTensor,   // A descriptor gives the addresses in both memories.
};

enum class MemoryAction : uint8_t {
  kLoad,
  kStore,
  kAtomic,
  kLoadToLds,
  kStoreFromLds,
  kScatterLanes,  // These three pass through LDS's crossbar, and touch none of its bytes.
  kGatherLanes,
  kSwizzleLanes,
};

struct MemoryStep {
  MemoryAction action = MemoryAction::kLoad;
  AddressForm form = AddressForm::kNone;
  LdsForm lds_form = LdsForm::kNone;
  int bytes = 4;  // At one address.
  int parts = 1;  // ds_read2 and its kin have two addresses.

  RegisterRange vector_address;  // A buffer's index comes before its offset.
  RegisterRange scalar_address;  // Or the resource.
  RegisterRange scalar_offset;
  std::array<RegisterRange, 4> tensor_groups = {};
  int lds_address = 0;  // A register.
  int64_t offset = 0;
  uint32_t constant_offset = 0;  // In the place of the scalar one.
  std::array<uint32_t, 2> lds_offsets = {};
  uint32_t m0_bits = 0;  // That count toward an address in LDS.
  bool has_index = false;
  bool has_vector_offset = false;
  bool scales_offset = false;
  bool adds_lane = false;      // Four bytes for each.
  bool has_lds_limit = false;  // In M0.

  RegisterRange result;
  RegisterRange data;
  RegisterRange second_data;  // Of the second address; or an atomic's second operand.
  bool clears_other_half = false;
  Half half = Half::kBoth;  // Of the register that a short is loaded to or stored from.
  bool extends_sign = false;
  bool reads_inactive = false;
  int permuted_lanes = 0;
  std::optional<Transposition> transposition;
  Atomic atomic = nullptr;
  bool compares = false;

  bool is_scalar() const { return form == AddressForm::kScalar || form == AddressForm::kScalarBuffer; }
  bool is_direct() const { return action == MemoryAction::kLoadToLds || action == MemoryAction::kStoreFromLds; }
  bool is_tensor() const { return lds_form == LdsForm::kTensor; }
  bool moves_lanes() const { return action >= MemoryAction::kScatterLanes; }
  // A direct load of a byte or a short fills a dword, unless it has an address of its own.
  int lds_bytes() const { return lds_form == LdsForm::kByLane && bytes < 4 ? 4 : bytes; }
};

// Nothing for one that cannot be run.
std::optional<MemoryStep> DecodeMemory(const MachineInstruction& instruction, const Target& target);

// A cache operation or a prefetch, which moves no data in the emulator.
bool LeavesValuesAlone(const MachineInstruction& instruction);

}  // namespace wavecnt::inline emulator
