// Takes the inputs' outcomes in order, and makes sure that whatever was not read is not passed as clean.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/verify_inputs.h"
#include "reports/baseline.h"

namespace wavecnt::inline driver {

// What was found in one input.
struct InputOutcome {
  std::vector<absl::StatusOr<FileReport>> results;
  std::set<std::string> target_ids;
  bool is_container = false;
  bool has_instructions = false;
  bool has_bitcode = false;
};

class Collector {
 public:
  // With no writer, the report keeps the files.
  Collector(std::span<const VerifyInput> inputs, const Options& options, Baseline baseline, FindingsWriter* writer);

  void Add(size_t index, InputOutcome& outcome);
  void AddError(std::string error) { report_.errors.push_back(std::move(error)); }
  VerifyReport Finish();

 private:
  // Returns whether it is an input for a GPU, as a binary in a directory need not be.
  bool Gather(const VerifyInput& input, InputOutcome& outcome, std::vector<FileReport>& files);
  void Publish(std::vector<FileReport> files);
  void RequireProof(const FileReport& file);
  void Note(const std::string& path, const std::string& note);
  FileReport Unread(const std::string& error);
  void AddUnchecked(FileReport& file, std::string reason) const;
  void AddAbsentTargets(FileReport& file, const std::set<std::string>& present, std::string_view subject);

  std::span<const VerifyInput> inputs_;
  const Options& options_;
  Baseline baseline_;
  NewBaseline new_baseline_;
  FindingsWriter* writer_;
  VerifyReport report_;
  std::set<std::string> all_targets_;
  std::map<std::string, std::pair<size_t, size_t>> notes_;  // Each one's place in the report, and its repeats.
  std::string last_binary_;
  bool has_files_ = false;
  bool has_functions_ = false;
  bool has_text_ = false;
  bool has_absent_target_ = false;
  bool directory_has_code_ = false;
};

}  // namespace wavecnt::inline driver
