// A program's text or disassembly with the verifier's findings, as plain data for the HTML page.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/missing_links.h"
#include "reports/file_report.h"
#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

struct CheckedCode {
  std::vector<Finding> findings;
  LdsCoverage lds;
};

struct CodeRow {
  std::optional<Place> place;  // A heading has none.
  std::string text;
  std::optional<Origin> origin = {};
  std::optional<Place> target = {};  // Of a branch or a call.
  bool has_instruction = false;
};

struct ViewedLink {
  Link link = Link::kOrder;
  std::optional<Place> beside;  // A link of the writer's belongs before it, and one of the reader's after it.
};

struct ViewedFinding {
  Place place;
  std::optional<Place> producer;
  ReportedFinding finding;
  // In a macro, the two statements with the arguments of the uses at fault.
  std::string substituted;
  std::string producer_substituted = {};
  std::vector<ViewedLink> missing_links = {};  // Of a hand-off.
};

// The part of the view that is about one kernel.
struct KernelScope {
  std::vector<std::string> functions;            // It and its callees, as findings name them.
  std::vector<std::pair<Place, Place>> extents;  // The first and the last place of each.
};

struct CodeView {
  std::string path;
  std::vector<CodeRow> rows;
  std::vector<ViewedFinding> findings;  // The most urgent first.
  std::vector<LdsCoverage::Assumption> race_assumptions;
  std::vector<KernelScope> kernels;  // Those of the report's kernels that ran in this program, in order.
};

// `checked` is of `functions`. `kernels` are the runs of the functions `run`.
CodeView MakeCodeView(const Program& program, const std::vector<uint32_t>& functions, const CheckedCode& checked,
                      const std::vector<uint32_t>& run, std::span<const KernelReport> kernels);

}  // namespace wavecnt::inline reports
