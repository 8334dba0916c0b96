// Which of a function's instructions access its scratch memory, for spills or for a private array.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline reports {

class ScratchUse {
 public:
  ScratchUse(const Program& program, const Function& function);

  bool Has(const Operation& op) const;

 private:
  std::vector<int> resources_;  // The first SGPR of each buffer resource that stands for scratch.
};

}  // namespace wavecnt::inline reports
