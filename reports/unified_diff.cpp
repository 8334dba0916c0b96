#include "reports/unified_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kContext = 3;
constexpr size_t kLookAhead = 64;

using Lines = std::vector<std::string_view>;

struct Row {
  char mark;
  std::string_view line;
};

Lines SplitLines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// The fewest lines to skip on each side before the two agree again.
std::pair<size_t, size_t> Resynchronise(const Lines& before, size_t a, const Lines& after, size_t b) {
  for (size_t total = 1; total <= kLookAhead; ++total) {
    for (size_t removed = 0; removed <= total; ++removed) {
      const size_t added = total - removed;
      if (a + removed < before.size() && b + added < after.size() && before[a + removed] == after[b + added])
        return {removed, added};
    }
  }
  return {a < before.size() ? 1 : 0, b < after.size() ? 1 : 0};
}

std::vector<Row> Align(const Lines& before, const Lines& after) {
  std::vector<Row> rows;
  for (size_t a = 0, b = 0; a < before.size() || b < after.size();) {
    if (a < before.size() && b < after.size() && before[a] == after[b]) {
      rows.push_back({' ', before[a++]});
      ++b;
      continue;
    }
    auto [removed, added] = Resynchronise(before, a, after, b);
    for (; removed > 0; --removed) rows.push_back({'-', before[a++]});
    for (; added > 0; --added) rows.push_back({'+', after[b++]});
  }
  return rows;
}

// A tab or a line end would end the name, so such a name is quoted as in C.
std::string NameInHeader(std::string_view prefix, std::string_view path) {
  const bool is_plain =
      Printable(path) == path && !path.ends_with(' ') && path.find_first_of("\t\"\\") == std::string_view::npos;
  if (is_plain) return fmt::format("{}{}", prefix, path);
  std::string quoted = fmt::format("\"{}", prefix);
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    quoted += byte < ' ' || byte > '~' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

std::string UnifiedDiff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return "";
  const std::vector<Row> rows = Align(SplitLines(before), SplitLines(after));
  std::vector<bool> shown(rows.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].mark == ' ') continue;
    for (size_t near = at - std::min(at, kContext); near < std::min(rows.size(), at + kContext + 1); ++near)
      shown[near] = true;
  }
  std::string diff = fmt::format("--- {}\t\n+++ {}\t\n", NameInHeader("a/", path), NameInHeader("b/", path));
  size_t old_line = 1;
  size_t new_line = 1;
  for (size_t at = 0; at < rows.size();) {
    const bool is_hunk = shown[at];
    const size_t old_start = old_line;
    const size_t new_start = new_line;
    std::string body;
    for (; at < rows.size() && shown[at] == is_hunk; ++at) {
      old_line += rows[at].mark == '+' ? 0 : 1;
      new_line += rows[at].mark == '-' ? 0 : 1;
      if (!is_hunk) continue;
      body.append(1, rows[at].mark).append(rows[at].line);
      if (!rows[at].line.ends_with('\n')) body += "\n\\ No newline at end of file\n";
    }
    if (is_hunk)
      diff += fmt::format("@@ -{},{} +{},{} @@\n{}", old_start, old_line - old_start, new_start, new_line - new_start,
                          body);
  }
  return diff;
}

}  // namespace wavecnt::inline reports
