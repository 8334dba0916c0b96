// A listing and its findings, as the page's scripts read them.
#pragma once

#include "reports/page/page_rows.h"

namespace wavecnt::inline reports {

PageJson ListingData(const CodeView& view, const PageRows& row_of);

// What a finding says, with no place in any listing.
PageJson FindingWords(const ReportedFinding& finding);

// A line of generated code may be megabytes long.
std::string RowText(const std::string& text);

}  // namespace wavecnt::inline reports
