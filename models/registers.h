// One numbering for every 32-bit register of a wave, on every generation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace wavecnt {

inline constexpr int kSgprCount = 106;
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
inline constexpr RegisterRange kVectorRegisters = Registers(kVgpr0, kRegisterCount - kVgpr0);

// The assembler's spelling: "v4", "s[0:3]", "vcc_lo".
std::string RegisterName(RegisterRange range);

}  // namespace wavecnt
