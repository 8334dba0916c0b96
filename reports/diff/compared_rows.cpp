#include "reports/diff/compared_rows.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/finding_text.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

using RowKind = ComparedRow::Kind;

constexpr size_t kMostChangesOnPage = 40'000;
constexpr size_t kMostChangesOfFunction = 2000;
constexpr size_t kFewestChangesOfFunction = 20;

// The length of "v12" or "s[0:3]" at the start of the text, or 0.
size_t RegisterLength(std::string_view text) {
  if (text.size() < 2 || std::string_view("vsa").find(text.front()) == std::string_view::npos) return 0;
  if (text[1] == '[') return std::min(text.find(']'), text.size() - 1) + 1;
  const std::string_view name = LeadingName(text);
  const bool is_numbered = name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
  return is_numbered ? name.size() : 0;
}

// What follows the mnemonic, without spaces and register numbers. It holds the modifiers that a row's shape lacks.
std::string OperandSpelling(std::string_view text) {
  std::string spelling;
  text.remove_prefix(LeadingName(text).size());
  while (!text.empty()) {
    const size_t registers = RegisterLength(text);
    const std::string_view word = text.substr(0, std::max({registers, LeadingName(text).size(), size_t{1}}));
    if (!absl::ascii_isspace(static_cast<unsigned char>(word.front())))
      spelling += Lowercase(registers > 0 ? word.substr(0, 1) : word);
    text.remove_prefix(word.size());
  }
  return spelling;
}

// An author and the disassembler spell one instruction differently, so only like is compared with like.
bool IsSpelledOtherwise(const OutlineRow& before, const OutlineRow& after) {
  if (before.is_decoded != after.is_decoded || before.has_distance || before.padding != Padding::kNone) return false;
  return before.full_text() != after.full_text() &&
         OperandSpelling(before.full_text()) != OperandSpelling(after.full_text());
}

// For each instruction of one version, how many rows that both versions have lie before it. Two branches lead to the
// same place if their targets agree in this.
using SharedRowsBefore = absl::flat_hash_map<uint32_t, size_t>;

SharedRowsBefore CountSharedRows(const Outline& outline, std::span<const RowPair> pairs, uint32_t RowPair::* side) {
  SharedRowsBefore counts;
  size_t shared = 0;
  for (const RowPair& pair : pairs) {
    if (pair.*side != kNowhere) counts[outline[pair.*side].instruction] = shared;
    shared += pair.before != kNowhere && pair.after != kNowhere ? 1 : 0;
  }
  return counts;
}

}  // namespace

std::vector<ComparedRow> CompareRows(const Outline& before, const Outline& after, const Alignment& alignment) {
  const SharedRowsBefore old_positions = CountSharedRows(before, alignment.pairs(), &RowPair::before);
  const SharedRowsBefore new_positions = CountSharedRows(after, alignment.pairs(), &RowPair::after);
  const auto leads_elsewhere = [&](const OutlineRow& own, const OutlineRow& other) {
    const auto old_target = old_positions.find(own.target);
    const auto new_target = new_positions.find(other.target);
    if (old_target != old_positions.end() && new_target != new_positions.end())
      return old_target->second != new_target->second;
    // One that leaves the function is known by the name that it gives.
    return own.target != kNowhere && !own.is_decoded && !other.is_decoded && own.text != other.text;
  };
  const auto kind_of = [&](RowPair pair) {
    if (pair.before == kNowhere) return RowKind::kAdded;
    if (pair.after == kNowhere) return RowKind::kRemoved;
    const OutlineRow& own = before[pair.before];
    const OutlineRow& other = after[pair.after];
    if (own.shape != other.shape || IsSpelledOtherwise(own, other) || leads_elsewhere(own, other))
      return RowKind::kChanged;
    return own.registers == other.registers ? RowKind::kSame : RowKind::kRegisters;
  };
  std::vector<ComparedRow> rows;
  rows.reserve(alignment.pairs().size());
  for (const RowPair pair : alignment.pairs()) {
    const OutlineRow& either = pair.before == kNowhere ? after[pair.after] : before[pair.before];
    rows.push_back({pair, kind_of(pair), either.padding != Padding::kNone});
  }
  return rows;
}

std::string_view KindName(ComparedRow::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>({"same", "registers", "changed", "removed", "added"});
  return kNames[Index(kind)];
}

std::string_view HiddenDifference(const OutlineRow& before, const OutlineRow& after) {
  if (before.full_text() != after.full_text()) return "";
  return before.target == kNowhere ? "a symbol in it has another value" : "it leads to another place";
}

ShownChanges ChooseChanges(std::span<const ComparedRow> rows, size_t functions) {
  ShownChanges shown;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (rows[index].differs()) shown.indices.push_back(index);
  }
  const size_t most =
      std::clamp(kMostChangesOnPage / std::max<size_t>(functions, 1), kFewestChangesOfFunction, kMostChangesOfFunction);
  if (shown.indices.size() <= most) return shown;
  std::ranges::stable_sort(shown.indices, {}, [&](size_t index) { return rows[index].urgency(); });
  const bool are_registers = rows[shown.indices[most]].kind == RowKind::kRegisters;
  shown.left_out = fmt::format("Not shown: {}{}.", Counted(shown.indices.size() - most, "more changed line"),
                               are_registers ? ", with only other registers" : "");
  shown.indices.resize(most);
  std::ranges::sort(shown.indices);
  return shown;
}

}  // namespace wavecnt::inline reports
