// A function's instructions as plain data, with keys that survive a renaming of registers and labels.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/loops.h"
#include "reports/place.h"

namespace wavecnt::inline reports {

enum class Padding : uint8_t { kNone, kWait, kAluWait, kNop, kDelay };

struct OutlineRow {
  uint32_t instruction = 0;
  Place place;
  std::string text;
  std::string label;  // If a jump leads here.
  Padding padding = Padding::kNone;
  uint32_t loop = kNowhere;  // The header of its innermost one.
  int depth = 0;
  uint32_t target = kNowhere;    // Of a branch or a call.
  std::string substituted = {};  // In a macro, the text with its arguments put in.
  bool is_decoded = false;       // The text is the disassembler's.
  bool has_distance = false;     // An operand changes whenever code is added between it and what it points to.

  // Each of these three tells more instructions apart than the one before.
  uint64_t mnemonic = 0;
  uint64_t shape = 0;  // With its numbers. For padding, all that it does.
  uint64_t flow = 0;   // With the shapes of the instructions that wrote its sources.
  uint64_t registers = 0;

  const std::string& full_text() const { return substituted.empty() ? text : substituted; }
};

using Outline = std::vector<OutlineRow>;  // In address order.

// `others` are instructions outside the function that it runs.
Outline OutlineOf(const Program& program, const Function& function, const Loops& loops,
                  std::span<const uint32_t> others = {});

}  // namespace wavecnt::inline reports
