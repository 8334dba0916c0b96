// Finds code that makes an address with a distance that it has loaded from the object's own data:
//
//   .Ltable: .long .Lcase0 - .Ltable, .Lcase1 - .Ltable
//
// The linker leaves no trace of such a word, and it is wrong once code or a section has moved. It looks like any other
// number, so it is told by its use: the addresses that the code takes, and what is loaded through them, are followed
// through the registers until the two meet.
#pragma once

#include <map>
#include <optional>

#include "disassembly/operands.h"

namespace wavecnt::inline disassembly {

// An instruction at which they do. An offset that stays within one section of data is no such distance.
std::optional<uint32_t> FindStoredDistance(const Code& code, const std::map<uint32_t, SymbolicOperand>& operands);

}  // namespace wavecnt::inline disassembly
