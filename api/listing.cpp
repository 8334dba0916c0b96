#include "api/listing.h"

#include <algorithm>
#include <map>

#include "api/pricing.h"
#include "verifier/verify.h"

namespace wavecnt {
namespace {

// Each price is a run of its own.
constexpr ptrdiff_t kMostPricedFindings = 300;

void AddFile(const std::string& included_path, std::string_view text, Listing& listing) {
  if (!included_path.empty()) listing.rows.push_back({std::nullopt, included_path});
  for (uint32_t line = 1; !text.empty(); ++line) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    listing.rows.push_back({Place{.path = included_path, .line = line}, std::string(text.substr(0, end))});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
}

// The main file, and each included one that holds an instruction.
void AddSources(const Program& program, Listing& listing) {
  std::map<std::string, std::string_view> files;
  for (uint32_t at = 0; at < program.instructions.size(); ++at)
    files[PlaceOf(program, at).path] = program.sources.files[program.instructions[at].location.file].text;
  files[""] = program.sources.files.front().text;
  for (const auto& [path, text] : files) AddFile(path, text, listing);
}

void AddFindings(Program& program, const std::vector<uint32_t>& functions, Listing& listing) {
  std::vector<Finding> findings = Verify(program, functions, kAllRules);
  if (std::ranges::count(findings, Severity::kPerf, &Finding::severity) <= kMostPricedFindings)
    PriceFindings(program, findings);
  FileReport report = MakeFileReport(program, functions, findings);
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    listing.findings.push_back({PlaceOf(program, finding.instruction), {}, std::move(report.findings[index])});
    if (finding.producer != kNowhere) listing.findings.back().producer = PlaceOf(program, finding.producer);
  }
}

}  // namespace

Listing MakeListing(Program& program, const std::vector<uint32_t>& functions) {
  Listing listing;
  AddSources(program, listing);
  AddFindings(program, functions, listing);
  return listing;
}

}  // namespace wavecnt
