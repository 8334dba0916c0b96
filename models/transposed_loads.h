// Loads that hand each lane elements which other lanes have addressed, to lay out a matrix for MFMA or WMMA.
#pragma once

#include <optional>
#include <string_view>

#include "models/target.h"
#include "support/name_pattern.h"

namespace wavecnt::inline models {

// Each group of lanes reads a small matrix row by row, and each of its lanes then gets one column.
struct Transposition {
  int element_bits = 0;
  int group_lanes = 0;

  struct Source {
    int lane;
    int element;
  };
  // Where one element of a lane's result was read, if each lane reads that many.
  Source SourceOf(int lane, int element, int elements) const {
    const int column = lane % group_lanes;
    const int place = element * group_lanes + column;
    return {lane - column + place / elements, place % elements};
  }
};

// By LLVM's name for the opcode. Nothing where the layout is not known.
inline std::optional<Transposition> TranspositionOf(const Target& target, std::string_view name) {
  if (name == "DS_READ_B64_TR_B16") return Transposition{16, 16};
  if (name == "DS_READ_B64_TR_B8") return Transposition{8, 16};
  if (name == "DS_READ_B64_TR_B4") return Transposition{4, 16};
  if (target.wave_size == 32 && NameMatches(name, "DS_LOAD_TR16_B128 GLOBAL_LOAD_TR_B128")) return Transposition{16, 8};
  return std::nullopt;
}

}  // namespace wavecnt::inline models
