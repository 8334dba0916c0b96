// A set of registers that is quick to test and to change by operands, which have at most 32 registers each.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/registers.h"

namespace wavecnt::inline verifier {

class RegisterMask {
 public:
  bool Has(int reg) const { return (words_[WordOf(reg)] >> (reg & 63) & 1) != 0; }
  bool HasAny(RegisterRange operand) const { return BitsOf(operand) != 0; }
  bool HasAll(RegisterRange operand) const { return BitsOf(operand) == Ones(operand); }
  bool empty() const { return *this == RegisterMask(); }

  void Add(int reg) { words_[WordOf(reg)] |= uint64_t{1} << (reg & 63); }
  void Add(int first, int end) {
    for (int reg = first; reg < end; reg = (reg | 63) + 1)
      words_[WordOf(reg)] |= UINT64_MAX >> (64 - std::min(end - reg, 64)) << (reg & 63);
  }
  void Remove(RegisterRange operand) {
    const int shift = operand.first & 63;
    words_[WordOf(operand.first)] &= ~(Ones(operand) << shift);
    if (shift + operand.count > 64) words_[WordOf(operand.first) + 1] &= ~(Ones(operand) >> (64 - shift));
  }

  void operator&=(const RegisterMask& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
  }
  void operator|=(const RegisterMask& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
  }
  bool operator==(const RegisterMask&) const = default;

 private:
  static size_t WordOf(int reg) { return static_cast<size_t>(std::min(reg, kRegisterSlots)) / 64; }
  static uint64_t Ones(RegisterRange operand) { return (uint64_t{1} << operand.count) - 1; }

  uint64_t BitsOf(RegisterRange operand) const {
    const int shift = operand.first & 63;
    uint64_t bits = words_[WordOf(operand.first)] >> shift;
    if (shift + operand.count > 64) bits |= words_[WordOf(operand.first) + 1] << (64 - shift);
    return bits & Ones(operand);
  }

  std::array<uint64_t, kRegisterSlots / 64 + 2> words_ = {};
};

}  // namespace wavecnt::inline verifier
