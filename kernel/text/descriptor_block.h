// A kernel descriptor as it is written: .amdhsa_kernel, or .amd_kernel_code_t from code object v2.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/mc/assembler.h"
#include "kernel/program.h"

namespace wavecnt::inline kernel {

class DescriptorBlock {
 public:
  explicit DescriptorBlock(std::string kernel) : kernel_(std::move(kernel)) {}

  void Add(std::string_view key, Deferred value) { entries_.emplace_back(key, value); }

  // Values may use symbols that are set further down the file, so this comes last.
  Descriptor Finish(const Assembler& assembler, const Target& target) const;

 private:
  std::string kernel_;
  std::vector<std::pair<std::string, Deferred>> entries_;
};

}  // namespace wavecnt::inline kernel
