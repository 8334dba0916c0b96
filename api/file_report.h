// One input's findings, as plain data that outlives the program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"
#include "verifier/finding.h"

namespace wavecnt {

struct Remark {
  std::string path;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string message;
};

struct ReportedFinding {
  Rule rule = Rule::kUnchecked;
  Severity severity = Severity::kNote;
  std::string hazard;
  std::string function;
  Remark place;
  uint32_t address = 0;
  std::string source_line;
  uint32_t highlight_begin = 0;  // Bytes of the source line.
  uint32_t highlight_length = 0;
  std::vector<Remark> expansions;  // Innermost first.
  std::optional<Remark> producer;
  std::vector<std::pair<uint32_t, uint32_t>> route;  // The first and last line of each straight stretch.
  std::string fix;                                   // The instructions, one to a line.
  std::vector<Remark> help;
  std::optional<Cost> cost;
};

struct FileReport {
  std::string path;
  std::string target;
  size_t functions = 0;
  size_t instructions = 0;
  std::vector<ReportedFinding> findings;
  std::vector<std::string> notes;
};

FileReport MakeFileReport(const Program& program, const std::vector<uint32_t>& functions,
                          const std::vector<Finding>& findings);

}  // namespace wavecnt
