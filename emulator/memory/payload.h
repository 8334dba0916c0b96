// The bytes that a memory instruction moves, on their way between registers and memory.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "emulator/memory/memory_step.h"

namespace wavecnt::inline emulator {

// Each lane has 16 bytes. A scalar instruction has one lane, whose bytes run on.
struct alignas(64) Payload {
  static constexpr size_t kLaneWords = 4;
  static constexpr size_t kSecondOperand = 8;  // Where an atomic has it.

  uint8_t* Of(size_t lane) { return reinterpret_cast<uint8_t*>(&words[kLaneWords * lane]); }
  const uint8_t* Of(size_t lane) const { return reinterpret_cast<const uint8_t*>(&words[kLaneWords * lane]); }

  std::array<uint32_t, kLaneWords * kWidestWave> words;
};

// Calls `work` with the size as a constant where it is a usual one, so that copies of it need no call.
template <typename Work>
void WithSize(int bytes, const Work& work) {
  if (bytes == 4) return work(std::integral_constant<size_t, 4>());
  if (bytes == 8) return work(std::integral_constant<size_t, 8>());
  if (bytes == 16) return work(std::integral_constant<size_t, 16>());
  work(static_cast<size_t>(bytes));
}

// What a store or an atomic sends; or the result of an instruction that moves values between lanes.
void TakeFromRegisters(const MemoryStep& step, const RegisterFile& registers, Payload& payload);
// Makes a dword of a byte or a short that has been loaded.
void WidenLoaded(const MemoryStep& step, LaneSet lanes, Payload& payload);
void PutIntoRegisters(const MemoryStep& step, LaneSet lanes, const Payload& payload, RegisterFile& registers);

// Leaves in the lane's part of the payload what the memory held.
void ApplyAtomicAt(const MemoryStep& step, uint8_t* memory, uint8_t* operands);

}  // namespace wavecnt::inline emulator
