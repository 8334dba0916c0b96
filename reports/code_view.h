// A program's text or disassembly with the verifier's findings, as plain data for the HTML page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/file_report.h"
#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

struct CodeRow {
  std::optional<Place> place;  // A heading has none.
  std::string text;
  std::optional<Origin> origin = {};
  std::optional<Place> target = {};  // Of a branch or a call.
};

struct ViewedFinding {
  Place place;
  std::optional<Place> producer;
  ReportedFinding finding;
  // In a macro, the two statements with the arguments of the uses at fault.
  std::string substituted;
  std::string producer_substituted = {};
};

// The part of the view that is about one kernel.
struct KernelScope {
  std::vector<std::string> functions;  // It and its callees, as findings name them.
  Place first;                         // Of its own code.
  Place last;
};

struct CodeView {
  std::string path;
  std::vector<CodeRow> rows;
  std::vector<ViewedFinding> findings;
  std::vector<KernelScope> kernels;  // So many of a report's kernels, in a row, ran in this program.
};

// `findings` are those of `functions`. `kernels` are the runs of the functions `run`.
CodeView MakeCodeView(const Program& program, const std::vector<uint32_t>& functions,
                      const std::vector<Finding>& findings, const std::vector<uint32_t>& run,
                      std::span<const KernelReport> kernels);

}  // namespace wavecnt::inline reports
