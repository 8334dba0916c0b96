#include "reports/baseline.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "models/hazards.h"
#include "reports/json_pieces.h"
#include "support/hash.h"
#include "support/json_error.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr std::array kIdentityKeys = {"target", "function", "rule", "hazard", "instruction", "producer"};

// As JSON can hold it, so that what is read back compares equal.
std::string AsUnicode(const std::string& text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

// Spacing and case are not part of an instruction.
std::string Normalised(std::string_view text) {
  std::string plain;
  for (const char c : Lowercase(text)) {
    if (c == ',' && plain.ends_with(' ')) plain.pop_back();
    if (!IsSpace(c)) plain += c;
    if ((IsSpace(c) || c == ',') && !plain.ends_with(' ')) plain += ' ';
  }
  return AsUnicode(plain);
}

std::string ContextOf(const ReportedFinding& finding) { return StableHash(Normalised(finding.neighbours)); }

Json EntryOf(const std::string& path, const FileReport& file, const ReportedFinding& finding) {
  // A function with no name is called after its place, which moves.
  const bool has_name = !finding.function.starts_with('<');
  return {{"path", path},
          {"target", file.target},
          {"function", has_name ? AsUnicode(finding.function) : ""},
          {"rule", RuleName(finding.rule)},
          {"hazard", finding.hazard},
          {"instruction", Normalised(finding.place.instruction)},
          {"producer", finding.producer ? Normalised(finding.producer->instruction) : ""},
          {"context", ContextOf(finding)}};
}

std::string IdentityOf(const Json& entry) {
  std::string identity;
  for (const std::string_view key : kIdentityKeys) {
    const std::string value = entry.at(std::string(key));
    // What has been stored under a hazard's old name stands for the parts that it has been split into.
    const HazardInfo* hazard = key == "hazard" ? FindHazard(value) : nullptr;
    identity.append(hazard != nullptr && !hazard->split_from.empty() ? hazard->split_from : value).append("\n");
  }
  return identity;
}

std::string ProducerOf(const Json& entry) {
  return Json({entry.at("target"), entry.at("function"), entry.at("producer")}).dump();
}

// The names that a file may have in a baseline: from the baseline's folder and from the working one. The first is the
// one to write, and climbs out of its folder only if both do.
std::vector<std::string> NamesOf(const std::string& file, const std::string& baseline) {
  std::error_code ignored;
  const fs::path real =
      fs::weakly_canonical(fs::absolute(file, ignored).parent_path(), ignored) / fs::path(file).filename();
  std::vector<std::string> names;
  for (const fs::path& folder : {fs::absolute(baseline, ignored).parent_path(), fs::current_path(ignored)}) {
    names.push_back(
        AsUnicode(file == "<stdin>" ? file : real.lexically_relative(fs::weakly_canonical(folder, ignored)).string()));
  }
  if (names[0].starts_with("../") && !names[1].starts_with("../")) std::swap(names[0], names[1]);
  return names;
}

Json Parse(const SourceFile& file) {
  constexpr int kDeepest = 16;
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kDeepest) throw InputError(file.path, 0, "is not a baseline: it nests too deeply");
    return true;
  };
  try {
    return Json::parse(file.text, limit_depth);
  } catch (const Json::parse_error& error) {
    const auto line = std::ranges::count(std::string_view(file.text).substr(0, error.byte - 1), '\n') + 1;
    throw InputError(file.path, static_cast<uint32_t>(line), "is not a baseline: this is not valid JSON");
  }
}

// A masked finding is one that the cure of an earlier finding would also cure. It is reported only if the baseline has
// excused something in its function, and no like finding that is reported lies between it and its producer.
void DropStillMasked(std::vector<ReportedFinding>& findings, const std::set<std::string>& excusing) {
  if (std::ranges::none_of(findings, &ReportedFinding::is_masked)) return;
  std::map<std::tuple<std::string, Rule, Severity>, std::set<uint64_t>> shown;
  const auto addresses_like = [&](const ReportedFinding& finding) -> std::set<uint64_t>& {
    return shown[{finding.function, finding.rule, finding.severity}];
  };
  for (const ReportedFinding& finding : findings) {
    if (!finding.is_masked) addresses_like(finding).insert(finding.place.address.value_or(0));
  }
  std::erase_if(findings, [&](const ReportedFinding& finding) {
    if (!finding.is_masked) return false;
    std::set<uint64_t>& addresses = addresses_like(finding);
    const uint64_t last = finding.place.address.value_or(0);
    const uint64_t first = finding.producer ? finding.producer->address.value_or(0) : 0;
    const bool is_cured = first < last
                              ? addresses.upper_bound(first) != addresses.upper_bound(last)
                              : !addresses.empty() && (*addresses.begin() <= last || *addresses.rbegin() > first);
    if (is_cured || !excusing.contains(finding.function)) return true;
    addresses.insert(last);
    return false;
  });
}

}  // namespace

Baseline::Baseline(const SourceFile& file) : path_(file.path) {
  try {
    const Json json = Parse(file);
    if (const Json& version = json.at("baseline_version"); version != kVersion) {
      throw InputError(
          file.path, 0,
          fmt::format("is a baseline of version {}, and this wavecnt reads version {}", version.dump(), kVersion));
    }
    lists_every_producer_ = json.value("every_producer", false);
    for (const Json& entry : json.at("findings").get_ref<const Json::array_t&>()) {
      contexts_[{entry.at("path").get<std::string>(), IdentityOf(entry)}].insert(
          entry.at("context").get<std::string>());
      if (entry.at("rule") == RuleName(Rule::kLdsDmaWait) || entry.at("rule") == RuleName(Rule::kBarrierWait))
        guessed_.emplace(entry.at("path").get<std::string>(), ProducerOf(entry));
    }
  } catch (const Json::exception& error) {
    throw InputError(file.path, 0, fmt::format("is not a baseline: {}", JsonErrorText(error)));
  }
}

bool Baseline::Take(const std::vector<std::string>& paths, const std::string& identity, const std::string* context) {
  for (const std::string& path : paths) {
    const auto known = contexts_.find({path, identity});
    if (known == contexts_.end()) continue;
    const auto entry = context == nullptr ? known->second.begin() : known->second.find(*context);
    if (entry == known->second.end()) continue;
    known->second.erase(entry);
    return true;
  }
  return false;
}

// A race that a wait cures takes the place of lds-dma-wait or barrier-wait, and what excused that excuses it.
bool Baseline::ExcusesAsGuess(const std::vector<std::string>& paths, const FileReport& file,
                              const ReportedFinding& finding) const {
  return finding.rule == Rule::kLdsRace && !finding.fix.empty() &&
         std::ranges::any_of(paths, [&](const std::string& path) {
           return guessed_.contains({path, ProducerOf(EntryOf("", file, finding))});
         });
}

void Baseline::Apply(std::vector<FileReport>& files) {
  std::vector<std::set<std::string>> excusing(files.size());  // The functions in which it has taken something.
  for (const auto& [same_context, masked] : {std::pair(true, false), {true, true}, {false, false}, {false, true}}) {
    for (size_t index = 0; index < files.size() && !contexts_.empty(); ++index) {
      FileReport& file = files[index];
      if (file.findings.empty()) continue;
      const std::vector<std::string> paths = NamesOf(file.path, path_);
      const size_t taken =
          std::erase_if(file.findings, [&, exact = same_context, wanted = masked](const ReportedFinding& finding) {
            if (finding.is_masked != wanted) return false;
            const std::string context = ContextOf(finding);
            const bool is_excused = Take(paths, IdentityOf(EntryOf("", file, finding)), exact ? &context : nullptr) ||
                                    (!exact && ExcusesAsGuess(paths, file, finding));
            if (is_excused) excusing[index].insert(finding.function);
            return is_excused;
          });
      file.baselined += masked ? 0 : taken;
    }
  }
  for (size_t index = 0; index < files.size(); ++index) DropStillMasked(files[index].findings, excusing[index]);
}

void NewBaseline::Add(const FileReport& file) {
  if (file.findings.empty()) return;
  const std::string name = NamesOf(file.path, path_).front();
  for (const ReportedFinding& finding : file.findings) entries_.insert(EntryOf(name, file, finding).dump());
}

// One entry to a line, in sorted order, so that the file merges and changes little.
std::string NewBaseline::Text() const {
  std::string lines;
  for (const std::string& entry : entries_) lines += (lines.empty() ? "\n" : ",\n") + entry;
  return fmt::format("{{\"baseline_version\": {}, \"every_producer\": true, \"findings\": [{}\n]}}\n", kVersion, lines);
}

std::string Fingerprint(const FileReport& file, const ReportedFinding& finding) {
  return StableHash(IdentityOf(EntryOf("", file, finding)));
}

}  // namespace wavecnt::inline reports
