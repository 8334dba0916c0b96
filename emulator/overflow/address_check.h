// Compares the address of an access with the one that the exact numbers give.
#pragma once

#include <optional>

#include "emulator/memory/addresses.h"
#include "emulator/overflow/exact_registers.h"
#include "emulator/run_kernel.h"
#include "emulator/step.h"

namespace wavecnt::inline emulator {

struct AddressOverflow {
  enum class Effect : uint8_t {
    kMoves,
    kMovesBase,    // Of a buffer resource.
    kShrinks,      // A resource's size has wrapped, and so the lane is dropped.
    kPassesLimit,  // The offset is beyond the largest size that the kernel gives a resource.
  };

  WrapOrigin origin;
  Effect effect = Effect::kMoves;
  int64_t bytes = 0;  // How far below its place the access lands, or else the resource's size.
  size_t lane = 0;
  bool has_missing_argument = false;  // A made-up argument is a part of the address.
};

// That of the first lane which has one.
std::optional<AddressOverflow> FindAddressOverflow(const RunStep& step, const AccessAddresses& where,
                                                   const ExactRegisters& exact, const RegisterFile& registers,
                                                   const Target& target);

// It stands at the instruction that overflows, and its producer is the access.
RunFault DescribeOverflow(const AddressOverflow& overflow, const RunStep& access, size_t wave);

}  // namespace wavecnt::inline emulator
