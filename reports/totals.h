// What a run has found, counted for the end of the text report.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "reports/file_report.h"

namespace wavecnt::inline reports {

class Totals {
 public:
  void Add(const FileReport& file);

  bool empty() const { return paths_.empty(); }
  // By rule and hazard, with what to do about a row. Empty for a short run.
  std::string Table() const;
  // Why the search for races is not complete: a note for each kind of assumption.
  std::string Unproven() const;
  std::string Summary() const;

 private:
  struct Row {
    size_t findings = 0;
    size_t files = 0;
    std::string last_path;
  };
  struct Assumed {
    std::string path;  // Of the first.
    LdsCoverage::Assumption first;
    size_t functions = 0;
  };
  // A disputed row has no severity.
  using Key = std::tuple<std::optional<Severity>, Rule, std::string>;

  void Count(const Key& key, const std::string& path, size_t findings);
  void CountAssumptions(const FileReport& file);
  size_t Total(std::optional<Severity> severity) const;

  std::map<Key, Row> rows_;
  std::set<std::string> paths_;
  std::set<std::string> paths_with_errors_;
  size_t objects_ = 0;
  size_t functions_ = 0;
  size_t instructions_ = 0;
  size_t unreached_ = 0;
  size_t baselined_ = 0;
  size_t lds_accesses_ = 0;
  size_t lds_resolved_ = 0;
  size_t unproven_functions_ = 0;
  std::vector<Assumed> assumed_;
};

}  // namespace wavecnt::inline reports
