// The folder of --cache: one file for each code object or text that has been checked.
//
// A file is named by a hash of all that its verdict rests on, and starts with a hash of that name and of the rest. So
// one that is damaged, half written or misplaced is simply not found, and any number of runs may share the folder.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "driver/verify_member.h"

namespace wavecnt::inline driver {

// Any thread may use it.
class VerdictCache {
 public:
  VerdictCache(const Options& options, Masked masked);

  std::string KeyOf(const std::string& path, const Member& member, const MemberCode& code) const;
  std::optional<MemberVerdict> Find(const std::string& key) const;
  void Store(const std::string& key, const MemberVerdict& verdict);

  // For the user, if something could not be stored. That costs only time.
  std::optional<std::string> Failure() const;

 private:
  std::filesystem::path folder_;
  std::string settings_;  // A hash of this build of wavecnt, and of the options.
  std::atomic<int> error_number_ = 0;
};

}  // namespace wavecnt::inline driver
