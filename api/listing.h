// A program's text with the verifier's findings, as plain data for the HTML page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/file_report.h"
#include "traces/place.h"

namespace wavecnt {

struct ListingRow {
  std::optional<Place> place;  // A heading has none.
  std::string text;
};

struct ListedFinding {
  Place place;
  std::optional<Place> producer;
  ReportedFinding finding;
};

struct Listing {
  std::vector<ListingRow> rows;  // In the order of their places.
  std::vector<ListedFinding> findings;
  size_t kernels = 0;  // How many of a report's kernels, in a row, ran in this program.
};

// It checks `functions` with every rule.
Listing MakeListing(Program& program, const std::vector<uint32_t>& functions);

}  // namespace wavecnt
