// A finding as verify-waits writes it in JSON, for the other reports that hold findings.
#pragma once

#include <nlohmann/json.hpp>

#include "reports/file_report.h"

namespace wavecnt::inline reports {

nlohmann::ordered_json FindingJson(const FileReport& file, const ReportedFinding& finding);

}  // namespace wavecnt::inline reports
