// Findings as text and as JSON.
#pragma once

#include <string>
#include <vector>

#include "api/file_report.h"

namespace wavecnt {

std::string FindingsText(const FileReport& file);

// `errors` are the messages of the inputs that could not be read.
std::string FindingsJson(const std::vector<FileReport>& files, const std::vector<std::string>& errors);

}  // namespace wavecnt
