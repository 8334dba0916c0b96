// Loads that hand each lane elements which other lanes have addressed, to lay out a matrix for MFMA or WMMA.
#pragma once

#include <optional>
#include <string_view>

#include "models/target.h"

namespace wavecnt::inline models {

// A lane reads some elements of one row. As many lanes as that, a group, then share out the columns of as many rows.
struct Transposition {
  int element_bits = 0;
  // The lanes that read rows for so many neighbouring groups take turns, each for a run of rows.
  int mingled_groups = 1;
  int run = 1;

  struct Source {
    int lane;
    int element;
  };
  // Where one element of a lane's result was read, if each lane reads that many.
  Source SourceOf(int lane, int element, int elements) const {
    const int turn = lane / elements % mingled_groups;
    const int first = lane - lane % (elements * mingled_groups);
    return {first + (element / run * mingled_groups + turn) * run + element % run, lane % elements};
  }
};

// By LLVM's name for the opcode. Nothing where the layout is not known. Those of LDS are as in Triton's lowering, but
// for the 6-bit one; that and the global ones are as in AMD's rocjitsu emulator.
inline std::optional<Transposition> TranspositionOf(const Target& target, std::string_view name) {
  if (name == "DS_READ_B64_TR_B16") return Transposition{16, 4};
  if (name == "DS_READ_B64_TR_B8") return Transposition{8, 2};
  if (name == "DS_READ_B64_TR_B4") return Transposition{4};
  if (target.wave_size != 32) return std::nullopt;
  if (name == "DS_LOAD_TR16_B128" || name == "GLOBAL_LOAD_TR_B128") return Transposition{16};
  if (name == "GLOBAL_LOAD_TR_B64") return Transposition{8};
  if (name == "DS_LOAD_TR8_B64") return Transposition{8, 2, 4};
  if (name == "DS_LOAD_TR6_B96") return Transposition{6, 2, 4};
  if (name == "DS_LOAD_TR4_B64") return Transposition{4, 2, 8};
  return std::nullopt;
}

}  // namespace wavecnt::inline models
