// The addresses that code makes from s_getpc. Whoever moves code must keep each pointing at what it does:
//
//     s_getpc_b64 s[0:1]
//     s_load_dword s2, s[0:1], 24    ; the word 24 bytes on, whatever a repair puts there
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

struct PcAddress {
  uint32_t instruction = 0;  // That uses it, or else that makes it.
  uint64_t address = 0;
  uint32_t get_pc = 0;
  uint32_t literal = kNowhere;  // The instruction that added a symbol's value. With none, the distance is a number.
  bool is_open = false;         // Something that is not known may yet be added.

  auto operator<=>(const PcAddress&) const = default;
};

struct PcAddresses {
  std::vector<PcAddress> addresses;  // In order.
  std::map<uint32_t, uint32_t>
      get_pc_of_literal;  // For each `symbol@rel32@lo+4` and the like, whose addend counts from it.
};

PcAddresses FindPcAddresses(const Program& program);

}  // namespace wavecnt::inline analysis
