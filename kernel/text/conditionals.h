// The nest of .if directives around a statement.
#pragma once

#include <string_view>
#include <vector>

#include "kernel/source.h"
#include "kernel/text/macro.h"

namespace wavecnt::inline kernel {

class Conditionals {
 public:
  // Returns whether the directive, in lower case, is a conditional one. Throws StatementError.
  bool Handle(std::string_view directive, std::string_view operands, SourceLocation location, Symbols& symbols);

  bool skipping() const { return !open_.empty() && !open_.back().active; }
  size_t depth() const { return open_.size(); }
  SourceLocation innermost() const { return open_.back().location; }
  void CloseDownTo(size_t depth) { open_.resize(std::min(depth, open_.size())); }

 private:
  struct Open {
    SourceLocation location;
    bool active = false;
    bool settled = false;  // No later arm can be taken.
    bool saw_else = false;
  };

  std::vector<Open> open_;
};

}  // namespace wavecnt::inline kernel
