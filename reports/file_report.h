// One input's findings, as plain data that outlives the program.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"
#include "reports/execution_report.h"
#include "verifier/finding.h"
#include "verifier/lds_coverage.h"

namespace wavecnt::inline reports {

struct Remark {
  std::string path;
  uint32_t line = 0;  // 0 in a binary.
  uint32_t column = 0;
  std::string message;
  std::optional<uint64_t> address = {};  // The rest are of an instruction.
  std::string instruction = {};
  bool is_decoded = false;
  std::optional<Origin> origin = {};
};

// A binary's only lines are those of its source.
inline SourceLine LineOf(const Remark& remark) {
  return remark.line == 0 && remark.origin ? SourceLine(*remark.origin)
                                           : SourceLine{remark.path, remark.line, remark.column};
}

// From 1, in characters.
struct TextPosition {
  uint32_t line = 0;
  uint32_t column = 0;
};

struct TextEdit {
  TextPosition begin;
  TextPosition end;
  std::string text;
};

struct RouteStretch {
  uint32_t first_line = 0;  // 0 in a binary.
  uint32_t last_line = 0;
  uint64_t first_address = 0;
  uint64_t last_address = 0;
};

struct ReportedFinding {
  Rule rule = Rule::kUnchecked;
  Severity severity = Severity::kNote;
  Evidence evidence = Evidence::kEstablished;
  std::string hazard;
  std::string function;
  Remark place;
  std::optional<uint32_t> offset;  // From the function's first instruction, unless it lies before that.
  std::string source_line;         // In a binary, the disassembly.
  uint32_t highlight_begin = 0;    // Bytes of the source line.
  uint32_t highlight_length = 0;
  std::string neighbours;          // The instructions before and after it.
  std::vector<Remark> expansions;  // Innermost first.
  std::optional<Remark> producer;
  std::vector<RouteStretch> route;
  std::optional<uint32_t> cycles_apart;  // The issue cycles of one wave along that route.
  std::optional<int64_t> margin_cycles;
  std::string fix;  // The instructions, one to a line.
  std::vector<Remark> help;
  std::vector<TextEdit> edits;  // To the main file. Empty where they cannot be made safely.
  std::optional<Cost> cost;
  std::optional<ShowingRun> shown_by;
  std::string input;       // Of that run. The place may be in a file that it includes.
  bool is_masked = false;  // By an earlier finding. Only a baseline brings it to light.
};

struct FileReport {
  std::string path;
  std::string object;  // Which code object of a binary that holds others.
  std::string target;
  bool is_binary = false;
  size_t functions = 0;
  size_t instructions = 0;
  size_t unreached = 0;  // Instructions that no path leads to.
  LdsCoverage lds;
  std::vector<ReportedFinding> findings;
  size_t baselined = 0;                    // Findings that a baseline took out.
  std::map<std::string, size_t> disputed;  // By hazard: those that are only counted.
  std::vector<std::string> notes;
  std::optional<ExecutionReport> run;
};

size_t CountDisputed(const FileReport& file);

inline constexpr std::string_view kUnknownTarget = "gfx-unknown";

// Bytes that continue a UTF-8 character are not counted.
uint32_t CountCharacters(std::string_view text);

size_t CountInstructions(const Program& program, const std::vector<uint32_t>& functions);

FileReport MakeFileReport(const Program& program, const std::vector<uint32_t>& functions,
                          const std::vector<Finding>& findings);

// That a file, or a part of it, is not checked at all.
ReportedFinding UncheckedFile(const std::string& path, std::string reason);

}  // namespace wavecnt::inline reports
