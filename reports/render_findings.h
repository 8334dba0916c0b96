// Findings as text, JSON and SARIF. `errors` are the messages of the inputs that could not be read.
#pragma once

#include <string>
#include <vector>

#include "reports/file_report.h"

namespace wavecnt {

// The message with its hazard or its cost.
std::string FullMessage(const ReportedFinding& finding);
std::string ExpansionMessage(const Remark& use);

std::string FindingsText(const FileReport& file, bool colour);
std::string FindingsSummary(const std::vector<FileReport>& files);
std::string FindingsJson(const std::vector<FileReport>& files, const std::vector<std::string>& errors);
std::string FindingsSarif(const std::vector<FileReport>& files, const std::vector<std::string>& errors);

// `format` is "json", "sarif" or "text".
std::string RenderFindings(std::string_view format, const std::vector<FileReport>& files,
                           const std::vector<std::string>& errors, bool colour);

}  // namespace wavecnt
