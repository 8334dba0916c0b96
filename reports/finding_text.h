// One finding, as a compiler would print it.
#pragma once

#include <span>
#include <string>

#include "reports/file_report.h"

namespace wavecnt::inline reports {

// The message with its hazard and evidence, or its cost.
std::string FullMessage(const ReportedFinding& finding);
// "margin 8 cycles: the earlier operation must be that much later than usual"
std::string MarginMessage(Rule rule, int64_t margin);
// For a shell.
std::string RepeatCommand(const ShowingRun& run, const std::string& input);
std::string ExpansionMessage(const Remark& use);
// The line that an instruction was compiled from, and the calls that it was inlined through.
std::vector<std::pair<SourceLine, std::string_view>> SourceNotes(const Remark& remark);
std::string Counted(size_t count, std::string_view noun);

// The line that names its function, in a binary. Empty otherwise.
std::string HeadingOf(const FileReport& file, const ReportedFinding& finding, bool colour);
std::string FindingText(const ReportedFinding& finding, bool colour);
// The note that counts and places those after the first of a group.
std::string OthersText(const FileReport& file, std::span<const ReportedFinding* const> group, bool colour);

}  // namespace wavecnt::inline reports
