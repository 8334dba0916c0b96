#include "traces/replay.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/scan.h"

namespace wavecnt::inline traces {
namespace {

constexpr std::array<std::string_view, 4> kColumns = {"wave", "simd", "start_cycle", "line"};
constexpr std::array<int64_t, 4> kLargest = {UINT32_MAX, 1 << 20, int64_t{1} << 48, UINT32_MAX};
constexpr size_t kMostWaves = 16384;

std::vector<std::string_view> Cells(std::string_view row) {
  std::vector<std::string_view> cells;
  while (!row.empty()) cells.push_back(Unquoted(Trim(TakeUntil(row, ','))));
  return cells;
}

class ReplayReader {
 public:
  ReplayReader(const SourceFile& file, const Program& program) : file_(file), program_(program) {
    for (auto at = static_cast<uint32_t>(program.instructions.size()); at-- > 0;) {
      if (program.instructions[at].location.file == 0) first_on_line_[program.line(at)] = at;
    }
  }

  std::vector<ReplayedWave> Read() {
    bool has_header = false;
    for (std::string_view rest = file_.text; !rest.empty();) {
      ++row_;
      std::string_view row = TakeUntil(rest, '\n');
      if (row.ends_with('\r')) row.remove_suffix(1);
      if (row.find_first_not_of(", \t") == std::string_view::npos) continue;
      if (std::exchange(has_header, true)) {
        AddRow(Cells(row));
      } else {
        ReadHeader(Cells(row));
      }
    }
    if (waves_.empty()) throw InputError(file_.path, 0, "has no rows to replay");
    return std::move(waves_);
  }

 private:
  [[noreturn]] void Fail(std::string_view message) const { throw InputError(file_.path, row_, message); }

  void ReadHeader(const std::vector<std::string_view>& cells) {
    for (size_t column = 0; column < kColumns.size(); ++column) {
      positions_[column] = static_cast<size_t>(std::ranges::find(cells, kColumns[column], Lowercase) - cells.begin());
      if (positions_[column] == cells.size())
        Fail("expected the header wave,simd,start_cycle,line, separated by commas");
    }
  }

  void AddRow(const std::vector<std::string_view>& cells) {
    std::array<int64_t, 4> values = {};
    for (size_t column = 0; column < kColumns.size(); ++column) {
      const std::string_view cell = positions_[column] < cells.size() ? cells[positions_[column]] : "";
      values[column] = ParseInteger(cell).value_or(-1);
      if (values[column] < 0 || values[column] > kLargest[column]) {
        Fail(fmt::format("{} takes a whole number from 0 to {}, not '{}'", kColumns[column], kLargest[column], cell));
      }
    }
    const auto id = static_cast<uint32_t>(values[0]);
    if (waves_.empty() || waves_.back().id != id) {
      if (!seen_.insert(id).second) Fail(fmt::format("the rows of wave {} are not together", id));
      if (waves_.size() == kMostWaves) Fail(fmt::format("there are more than {} waves", kMostWaves));
      waves_.push_back({.id = id, .simd = values[1], .start = values[2], .instructions = {}});
    }
    std::vector<uint32_t>& path = waves_.back().instructions;
    path.push_back(InstructionOn(static_cast<uint32_t>(values[3]), path));
  }

  // A line in a macro gives many instructions. The one meant is the one that control can reach.
  uint32_t InstructionOn(uint32_t line, const std::vector<uint32_t>& path) const {
    if (!path.empty()) {
      for (const uint32_t next : {program_.Following(path.back()), program_.instructions[path.back()].target}) {
        if (next != kNowhere && program_.line(next) == line) return next;
      }
    }
    const auto found = first_on_line_.find(line);
    if (found == first_on_line_.end()) Fail(fmt::format("line {} of {} holds no instruction", line, program_.path()));
    return found->second;
  }

  const SourceFile& file_;
  const Program& program_;
  absl::flat_hash_map<uint32_t, uint32_t> first_on_line_;
  std::array<size_t, 4> positions_ = {};
  uint32_t row_ = 0;
  absl::flat_hash_set<uint32_t> seen_;
  std::vector<ReplayedWave> waves_;
};

}  // namespace

std::vector<ReplayedWave> ReadReplay(const SourceFile& file, const Program& program) {
  return ReplayReader(file, program).Read();
}

IssueLog::IssueLog(const Program& program, const std::vector<ReplayedWave>& replay) : program_(program) {
  for (const ReplayedWave& wave : replay) {
    order_.push_back(wave.id);
    rows_[wave.id];
  }
}

void IssueLog::OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle /*length*/) {
  fmt::format_to(std::back_inserter(rows_[wave]), "{},{},{}\n", wave, program_.line(instruction), cycle);
}

std::string IssueLog::Csv() const {
  std::string csv = "wave,line,issue_cycle\n";
  for (const uint32_t wave : order_) csv += rows_.at(wave);
  for (const auto& [wave, rows] : rows_) csv += order_.empty() ? rows : "";
  return csv;
}

}  // namespace wavecnt::inline traces
