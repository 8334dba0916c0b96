// A program's text or disassembly with the verifier's findings, as plain data for the HTML page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/file_report.h"
#include "traces/kernel_report.h"

namespace wavecnt {

struct ListingRow {
  std::optional<Place> place;  // A heading has none.
  std::string text;
  std::optional<Origin> origin = {};
};

struct ListedFinding {
  Place place;
  std::optional<Place> producer;
  ReportedFinding finding;
};

struct Listing {
  std::vector<ListingRow> rows;
  std::vector<ListedFinding> findings;
  size_t kernels = 0;  // How many of a report's kernels, in a row, ran in this program.
};

// It checks `functions` with every rule. `kernels` are the runs in this program.
Listing MakeListing(Program& program, const std::vector<uint32_t>& functions, std::span<const KernelReport> kernels);

}  // namespace wavecnt
