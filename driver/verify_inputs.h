// Runs verify-waits on some inputs. Bad input gives a message that names its file and line.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/input.h"
#include "driver/outcome.h"
#include "reports/file_report.h"

namespace wavecnt::inline driver {

struct VerifyInput {
  std::string path;
  std::optional<Bytes> bytes = {};  // Read from the path if there are none.
  std::string directory = {};       // That it was found in; empty if it was named.
};

struct VerifyReport {
  std::vector<FileReport> files;    // For each text, or each code object of a binary. Empty if a writer has had them.
  std::vector<std::string> errors;  // One input that cannot be read does not stop the others.
  std::vector<std::string> notes;
  std::string new_baseline;  // If one was asked for, and there are no errors.
  Exit exit = Exit::kClean;
};

// Told, from any thread, what share of an input has just been finished.
using ProgressListener = std::function<void(size_t input, double share)>;

// It fails as a whole only if the options are wrong. The writer is given each file once those before it are done.
absl::StatusOr<VerifyReport> VerifyInputs(std::span<const VerifyInput> inputs, const Options& options,
                                          const ProgressListener& progress = {}, FindingsWriter* writer = nullptr);

// The error for a directory with nothing to check.
std::string NothingToCheck(const std::string& directory);

}  // namespace wavecnt::inline driver
