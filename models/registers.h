// One numbering for every 32-bit register of a wave, on every generation.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace wavecnt::inline models {

inline constexpr int kSgprCount = 106;
inline constexpr int kSgprsEverywhere = 102;  // On some GPUs the numbers above these are for other registers.
inline constexpr int kVcc = 106;
inline constexpr int kTtmp0 = 108;
inline constexpr int kM0 = 124;
inline constexpr int kNull = 125;  // No operand names it.
inline constexpr int kExec = 126;
inline constexpr int kScc = 128;
inline constexpr int kFlatScratch = 130;
inline constexpr int kXnackMask = 132;
inline constexpr int kTrapBase = 134;
inline constexpr int kTrapMemory = 136;
inline constexpr int kScalarRegisterCount = 138;
inline constexpr int kVgpr0 = 256;
inline constexpr int kAgpr0 = kVgpr0 + 1024;
inline constexpr int kRegisterCount = kAgpr0 + 256;
// For a table by register: a tuple that s_set_vgpr_msb or an index has moved may end past the last one.
inline constexpr int kRegisterSlots = kRegisterCount + 32;

struct RegisterRange {
  uint16_t first = 0;
  uint16_t count = 0;

  constexpr int end() const { return first + count; }
  constexpr bool empty() const { return count == 0; }
  constexpr bool IsVector() const { return first >= kVgpr0; }
  constexpr bool Contains(int reg) const { return first <= reg && reg < end(); }
  constexpr bool Overlaps(RegisterRange other) const { return first < other.end() && other.first < end(); }
  constexpr bool operator==(const RegisterRange&) const = default;
};

constexpr RegisterRange Registers(int first, int count = 1) {
  return {static_cast<uint16_t>(first), static_cast<uint16_t>(count)};
}

constexpr RegisterRange Intersection(RegisterRange a, RegisterRange b) {
  const int first = std::max(a.first, b.first);
  return a.Overlaps(b) ? Registers(first, std::min(a.end(), b.end()) - first) : RegisterRange{};
}

inline constexpr RegisterRange kVccPair = Registers(kVcc, 2);
inline constexpr RegisterRange kExecPair = Registers(kExec, 2);
inline constexpr RegisterRange kReturnAddress = Registers(30, 2);
inline constexpr RegisterRange kGccReturnAddress = Registers(18, 2);
inline constexpr RegisterRange kVectorRegisters = Registers(kVgpr0, kRegisterCount - kVgpr0);

// A quick test for overlap: sets of registers whose sketches do not meet have none in common.
struct RegisterSketch {
  uint64_t scalar = 0;
  uint64_t vector = 0;

  void Add(RegisterRange range) {
    if (range.IsVector()) {
      vector |= range.count >= 64 ? UINT64_MAX : std::rotl((uint64_t{1} << range.count) - 1, range.first);
    } else if (!range.empty()) {
      scalar |= UINT64_MAX << std::min(range.first / 2, 63) & UINT64_MAX >> (63 - std::min((range.end() - 1) / 2, 63));
    }
  }
  bool Meets(const RegisterSketch& other) const { return ((scalar & other.scalar) | (vector & other.vector)) != 0; }
  bool operator==(const RegisterSketch&) const = default;
};

// The assembler's spelling: "v4", "s[0:3]", "vcc_lo".
std::string RegisterName(RegisterRange range);

}  // namespace wavecnt::inline models
