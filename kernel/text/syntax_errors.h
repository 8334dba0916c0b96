// Gathers the statements of a text that do not assemble, so that one run reports them all.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "kernel/source.h"
#include "kernel/text/text_reader.h"

namespace wavecnt::inline kernel {

class SyntaxErrors {
 public:
  explicit SyntaxErrors(const Sources& sources) : sources_(sources) {}

  // A line is reported once, however often it is expanded. Returns whether there is room for more.
  bool Add(SourceLocation location, std::string_view message, uint64_t statements_read);
  // For one after which nothing more can be read.
  void AddLast(const InputError& error);

  bool empty() const { return failures_ == 0; }
  InstructionError Together() const { return {InputError(lines_), statements_before_, failures_}; }

 private:
  const Sources& sources_;
  std::string lines_;
  std::set<std::pair<uint32_t, uint32_t>> reported_;  // Files and lines.
  size_t failures_ = 0;
  uint64_t statements_before_ = 0;
};

}  // namespace wavecnt::inline kernel
