#include "reports/page/listing_data.h"

#include <fmt/core.h>

#include <array>

#include "reports/finding_text.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kLongestRow = 1000;

// findings.js has the words for each.
std::string_view LinkKey(Link link) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"order", "drain", "writeback", "writebackWait", "scope", "invalidate", "invalidateWait"});
  static_assert(kKeys.size() == Index(Link::kInvalidateWait) + 1);
  return kKeys[Index(link)];
}

PageJson FindingData(const ViewedFinding& listed, const PageRows& row_of) {
  const ReportedFinding& finding = listed.finding;
  const PageJson row = row_of(listed.place);
  const auto remark_data = [&](const Remark& remark, const std::string& message) {
    return PageJson{{"row", row_of.Of(remark, row)},
                    {"where", fmt::format("line {} of {}", remark.line, remark.path)},
                    {"message", message}};
  };
  PageJson json = FindingWords(finding);
  json["row"] = row;
  json["producer"] = row_of(listed.producer);
  json["producerNote"] = finding.producer ? finding.producer->message : "";
  json["fix"] = finding.fix;
  if (!listed.substituted.empty()) json["statement"] = listed.substituted;
  if (!listed.producer_substituted.empty()) json["producerStatement"] = listed.producer_substituted;
  for (const Remark& use : finding.expansions) json["uses"].push_back(remark_data(use, ExpansionMessage(use)));
  for (const Remark& help : finding.help) json["help"].push_back(remark_data(help, help.message));
  for (const ViewedLink& link : listed.missing_links)
    json["missingLinks"][std::string(LinkKey(link.link))] = row_of(link.beside);
  if (const std::optional<ShowingRun>& run = finding.shown_by; run && !run->made_up.empty())
    json["run"] = {{"madeUp", run->made_up}, {"command", RepeatCommand(*run, finding.input)}};
  return json;
}

}  // namespace

std::string RowText(const std::string& text) {
  return text.size() > kLongestRow ? text.substr(0, kLongestRow) + "..." : text;
}

PageJson FindingWords(const ReportedFinding& finding) {
  PageJson json = {{"function", finding.function},
                   {"severity", SeverityName(finding.severity)},
                   {"rule", RuleName(finding.rule)},
                   {"message", finding.cost ? finding.place.message : FullMessage(finding)}};
  if (finding.cost) json["cost"] = {{"cycles", finding.cost->cycles}, {"perIteration", finding.cost->per_iteration}};
  if (const std::optional<int64_t>& margin = finding.margin_cycles)
    json["margin"] = {{"cycles", *margin}, {"text", MarginMessage(finding.rule, *margin)}};
  return json;
}

PageJson ListingData(const CodeView& view, const PageRows& row_of) {
  PageJson texts = PageJson::array();
  PageJson numbers = PageJson::array();
  PageJson origins = PageJson::array();
  PageJson origin_names = PageJson::array({""});
  std::map<std::string, size_t> origin_numbers = {{"", 0}};
  PageJson targets = PageJson::array();
  PageJson included = PageJson::array();
  std::string has_instruction;  // A digit for each row.
  for (const CodeRow& row : view.rows) {
    if (const PageJson target = row_of(row.target); !target.is_null()) targets.push_back({texts.size(), target});
    if (row.place && !row.place->address && row.place->line == 1 && !row.place->path.empty())
      included.push_back({texts.size(), row.place->path});
    const std::string origin = row.origin ? row.origin->path + ":" + std::to_string(row.origin->line) : "";
    const auto [known, is_new] = origin_numbers.try_emplace(origin, origin_numbers.size());
    if (is_new) origin_names.push_back(origin);
    origins.push_back(known->second);
    texts.push_back(RowText(row.text));
    numbers.push_back(!row.place           ? PageJson()
                      : row.place->address ? PageJson(row.place->Number())
                                           : PageJson(row.place->line));
    has_instruction += row.has_instruction ? '1' : '0';
  }
  PageJson findings = PageJson::array();
  for (const ViewedFinding& finding : view.findings) findings.push_back(FindingData(finding, row_of));
  PageJson assumptions = PageJson::array();
  for (const LdsCoverage::Assumption& one : view.race_assumptions) {
    assumptions.push_back({{"function", one.function},
                           {"text", fmt::format("{}{}{}", one.reason, one.help.empty() ? "" : "; ", one.help)}});
  }
  return {{"path", view.path},
          {"texts", std::move(texts)},
          {"numbers", std::move(numbers)},
          {"origins", std::move(origins)},
          {"originNames", std::move(origin_names)},
          {"targets", std::move(targets)},
          {"included", std::move(included)},
          {"hasInstruction", std::move(has_instruction)},
          {"findings", std::move(findings)},
          {"raceAssumptions", std::move(assumptions)}};
}

}  // namespace wavecnt::inline reports
