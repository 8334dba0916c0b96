// A program's text or disassembly with the verifier's findings, as plain data for the HTML page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/file_report.h"
#include "reports/kernel_report.h"

namespace wavecnt {

struct CodeRow {
  std::optional<Place> place;  // A heading has none.
  std::string text;
  std::optional<Origin> origin = {};
};

struct ViewedFinding {
  Place place;
  std::optional<Place> producer;
  ReportedFinding finding;
};

struct CodeView {
  std::vector<CodeRow> rows;
  std::vector<ViewedFinding> findings;
  size_t kernels = 0;  // How many of a report's kernels, in a row, ran in this program.
};

// `findings` are those of `functions`. `kernels` are the runs in this program.
CodeView MakeCodeView(const Program& program, const std::vector<uint32_t>& functions,
                      const std::vector<Finding>& findings, std::span<const KernelReport> kernels);

}  // namespace wavecnt
