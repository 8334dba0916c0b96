#include "traces/trace_listing.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "support/scan.h"

namespace wavecnt::inline traces {
namespace {

// A branch's operand is its 16-bit field, which counts words.
std::optional<uint64_t> TargetOf(const TraceRow& row) {
  std::string_view operand = row.text;
  const std::string_view name = TakeUntil(operand, ' ');
  const std::optional<int64_t> field =
      name.starts_with("s_branch") || name.starts_with("s_cbranch") ? ParseInteger(Trim(operand)) : std::nullopt;
  if (!field) return std::nullopt;
  return row.address + 4 + static_cast<uint64_t>(int64_t{4} * static_cast<int16_t>(*field));
}

}  // namespace

TraceListing ListTrace(const std::vector<TraceRow>& rows, uint32_t entry) {
  std::map<uint64_t, uint32_t> listed;  // The first row at each address.
  std::set<uint64_t> targets;
  const auto is_wanted = [&](const TraceRow& row) {
    return !row.is_heading() && row.object == rows[entry].object && row.address >= rows[entry].address;
  };
  for (uint32_t index = 0; index < rows.size(); ++index) {
    if (!is_wanted(rows[index])) continue;
    listed.try_emplace(rows[index].address, index);
    if (const std::optional<uint64_t> target = TargetOf(rows[index])) targets.insert(*target);
  }
  TraceListing listing = {
      "; The code that the trace lists.\n.text\n.globl kernel\n.p2align 8\n.type kernel,@function\nkernel:\n",
      std::vector<uint32_t>(rows.size())};
  uint32_t line = CountLineEnds(listing.text);
  for (const auto& [address, index] : listed) {
    if (targets.erase(address) > 0) {
      listing.text += fmt::format(".L{:x}:\n", address);
      ++line;
    }
    std::string text = rows[index].text;
    if (const std::optional<uint64_t> target = TargetOf(rows[index]))
      text = fmt::format("{} {}", LeadingName(text),
                         listed.contains(*target) ? fmt::format(".L{:x}", *target) : ".Lunlisted");
    listing.text += fmt::format("  {:<60} ; {:#x}\n", text, address);
    listing.lines[index] = ++line;
  }
  if (!targets.empty()) listing.text += ".Lunlisted:\n  s_endpgm\n";
  for (uint32_t index = 0; index < rows.size(); ++index) {
    if (is_wanted(rows[index])) listing.lines[index] = listing.lines[listed.at(rows[index].address)];
  }
  return listing;
}

std::string KernelNameAt(const std::vector<TraceRow>& rows, uint32_t entry) {
  const TraceRow* best = nullptr;
  for (const TraceRow& row : rows) {
    const bool is_before = row.is_heading() && row.object == rows[entry].object && row.address <= rows[entry].address;
    if (is_before && (best == nullptr || row.address > best->address)) best = &row;
  }
  return best == nullptr ? "" : std::string(Trim(std::string_view(best->text).substr(1)));
}

}  // namespace wavecnt::inline traces
