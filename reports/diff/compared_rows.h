// Says of each pair of aligned instructions how the two differ, for the pages that list both versions.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/diff/alignment.h"

namespace wavecnt::inline reports {

struct ComparedRow : RowPair {
  enum class Kind : uint8_t {
    kSame,
    kRegisters,  // It differs in nothing else.
    kChanged,
    kRemoved,
    kAdded,
  };

  Kind kind = Kind::kSame;
  bool is_padding = false;

  bool differs() const { return kind != Kind::kSame; }
  // The lowest is shown first: waits and other padding, then other changes, then those of registers alone.
  int urgency() const { return kind == Kind::kRegisters ? 2 : is_padding ? 0 : 1; }
};

// Every row of both outlines, in order.
std::vector<ComparedRow> CompareRows(const Outline& before, const Outline& after, const Alignment& alignment);

// "changed", "removed" and so on.
std::string_view KindName(ComparedRow::Kind kind);

// Why two lines that read alike have changed. Empty if they read differently.
std::string_view HiddenDifference(const OutlineRow& before, const OutlineRow& after);

struct ShownChanges {
  std::vector<size_t> indices;  // Of rows that differ, in order.
  std::string left_out;         // A sentence, if there are more.
};

// A page has room for only so many changes, which its `functions` share. The most urgent are shown.
ShownChanges ChooseChanges(std::span<const ComparedRow> rows, size_t functions);

}  // namespace wavecnt::inline reports
