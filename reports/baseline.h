// The findings that a code base has accepted, so that a run fails only on new ones.
//
// An entry holds no line number. It matches by file, target, function and rule, and by the text of the two
// instructions. Each entry excuses one finding; where several are alike, the neighbouring instructions decide which.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reports/file_report.h"

namespace wavecnt::inline reports {

class Baseline {
 public:
  Baseline() = default;

  // Throws InputError.
  explicit Baseline(const SourceFile& file);

  // Takes out the findings that it records. What it excuses is not cured, so the findings that those masked stay.
  void Apply(std::vector<FileReport>& files);

  // One from release 0.2 has a single entry for an instruction that meets several producers.
  bool lists_every_producer() const { return lists_every_producer_; }

 private:
  bool Take(const std::vector<std::string>& paths, const std::string& identity, const std::string* context);

  bool ExcusesAsGuess(const std::vector<std::string>& paths, const FileReport& file,
                      const ReportedFinding& finding) const;

  std::string path_;
  bool lists_every_producer_ = false;
  std::map<std::pair<std::string, std::string>, std::multiset<std::string>> contexts_;  // By path and identity.
  std::set<std::pair<std::string, std::string>> guessed_;  // By path: the LDS accesses that it excuses a guess about.
};

// True of one that a merge has broken, too.
inline bool LooksLikeBaseline(std::string_view text) {
  return text.find("\"baseline_version\"") != std::string_view::npos;
}

class NewBaseline {
 public:
  // `path` is where it will be kept.
  explicit NewBaseline(std::string path) : path_(std::move(path)) {}

  void Add(const FileReport& file);
  std::string Text() const;

 private:
  std::string path_;
  std::multiset<std::string> entries_;
};

// The same for a finding wherever its lines move to.
std::string Fingerprint(const FileReport& file, const ReportedFinding& finding);

}  // namespace wavecnt::inline reports
