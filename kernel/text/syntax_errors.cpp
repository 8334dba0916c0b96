#include "kernel/text/syntax_errors.h"

namespace wavecnt::inline kernel {

bool SyntaxErrors::Add(SourceLocation location, std::string_view message, uint64_t statements_read) {
  constexpr size_t kMostReported = 50;
  constexpr size_t kMostFailures = 10'000;  // A repeat can fail on one line for ever.
  if (failures_++ == 0) statements_before_ = statements_read;
  const bool is_new = reported_.emplace(location.file, location.line).second;
  if (reported_.size() > kMostReported || failures_ > kMostFailures) {
    AddLast(InputError(sources_.Path(location), location.line, "there are too many errors, so the rest is not read"));
    return false;
  }
  if (is_new) AddLast(sources_.Error(location, message));
  return true;
}

void SyntaxErrors::AddLast(const InputError& error) {
  if (!lines_.empty()) lines_ += '\n';
  lines_ += error.what();
}

}  // namespace wavecnt::inline kernel
