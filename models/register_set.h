// An exact set of registers. RegisterSketch is smaller, and tells less.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/registers.h"

namespace wavecnt::inline models {

class RegisterSet {
 public:
  void Add(RegisterRange range) {
    sketch_.Add(range);
    for (int reg = range.first; reg < range.end(); reg = NextWord(reg)) words_[WordOf(reg)] |= Bits(reg, range.end());
  }

  bool MayMeet(const RegisterSketch& sketch) const { return sketch_.Meets(sketch); }

  bool Meets(RegisterRange range) const {
    for (int reg = range.first; reg < range.end(); reg = NextWord(reg)) {
      if ((words_[WordOf(reg)] & Bits(reg, range.end())) != 0) return true;
    }
    return false;
  }

 private:
  static size_t WordOf(int reg) { return static_cast<size_t>(std::min(reg, kRegisterSlots)) / 64; }
  static int NextWord(int reg) { return (reg | 63) + 1; }
  // From `first` up to `end`, as far as they lie in its word.
  static uint64_t Bits(int first, int end) { return UINT64_MAX >> (64 - std::min(end - first, 64)) << (first & 63); }

  RegisterSketch sketch_;
  std::array<uint64_t, kRegisterSlots / 64 + 1> words_ = {};
};

}  // namespace wavecnt::inline models
