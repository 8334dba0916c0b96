// The operands that hold addresses, written with symbols so that the code can move.
//
//   s_getpc_b64 s[0:1]
//   s_add_u32 s0, s0, 0xffffe9fc     becomes   s_add_u32 s0, s0, .L2d80@rel32@lo+4
//   s_addc_u32 s1, s1, 0xffffffff              s_addc_u32 s1, s1, .L2d80@rel32@hi+12
//
// A distance within one section that cannot be written so stays a number, which no repair then crosses.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "disassembly/code.h"
#include "disassembly/names.h"

namespace wavecnt::inline disassembly {

struct SymbolicOperand {
  static constexpr int kLast = -1;

  int index = kLast;
  std::string text;
  std::optional<ImageOffset> target = {};  // What it is the address of, or a part of that; none for a branch.
  bool is_indirect = false;                // It is the address of the slot in the GOT that holds that.
};

// By instruction. Throws StatementError for an address that linking again could break.
std::map<uint32_t, SymbolicOperand> SymbolicOperands(const Code& code, Names& names);

}  // namespace wavecnt::inline disassembly
