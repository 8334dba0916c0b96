// Which registers a kernel's waves have, and which its code names. The hardware drops a write to one that a wave does
// not have, and reads v0 or s0 in its place.
#pragma once

#include <span>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Of each file, from its first register on.
struct RegisterCounts {
  void Add(RegisterRange range) {
    if (range.first >= kAgpr0) {
      agprs = std::max(agprs, range.end() - kAgpr0);
    } else if (range.IsVector()) {
      vgprs = std::max(vgprs, range.end() - kVgpr0);
    } else if (range.first < kSgprCount) {
      sgprs = std::max(sgprs, range.end());
    } else if (range.Overlaps(kVccPair)) {
      has_vcc = true;
    }
  }
  void Add(const Program& program, const Function& function);

  bool Covers(const RegisterCounts& other) const {
    return other.sgprs <= sgprs && other.vgprs <= vgprs && other.agprs <= agprs;
  }
  bool Covers(RegisterRange range) const {
    RegisterCounts named;
    named.Add(range);
    return Covers(named);
  }

  int sgprs = 0;
  int vgprs = 0;
  int agprs = 0;
  bool has_vcc = false;
};

// The function itself first, and then all that it calls, directly or not.
std::vector<const Function*> FunctionsRunBy(const Program& program, const Function& function);

// `code` is what the kernel runs, and `named` what that names. A count that is not known is too large to be exceeded.
RegisterCounts AllocatedRegisters(const Program& program, const Descriptor& descriptor,
                                  std::span<const Function* const> code, const RegisterCounts& named);

// The function's first instruction that names a register which some kernel that runs it does not have, or has only
// as a shared VGPR; or kNowhere.
uint32_t FirstUnallocatedUse(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
