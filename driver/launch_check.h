// Holds --arg and --workgroup-size against the metadata of the kernels that they are given to.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "analysis/arguments.h"
#include "kernel/program.h"

namespace wavecnt::inline driver {

std::vector<ArgumentMisfit> MisfitsOf(const std::vector<ArgumentSetting>& arguments, const Program& program,
                                      const Function& function);
void DropArgument(const std::string& name, std::vector<ArgumentSetting>& arguments);

// What some kernels have made of the settings of --arg, by their names.
struct ArgumentFits {
  std::set<std::string> fitted;
  std::map<std::string, std::string> errors;  // Of each, the first in their order, whatever the threads do.
};

// An offset is for those kernels that have an argument there, and there must be one. Any thread may add kernels.
class LaunchCheck {
 public:
  explicit LaunchCheck(std::vector<ArgumentSetting> arguments) : arguments_(std::move(arguments)) {}

  // Throws InputError if a value is too large for its argument.
  void Add(const Program& program, const std::vector<uint32_t>& functions);
  void Add(const ArgumentFits& others);
  const ArgumentFits& fits() const { return fits_; }
  // Empty unless an offset has fitted no kernel.
  std::string ErrorOfOffsets() const;
  // Throws that as an InputError.
  void Finish() const;

 private:
  std::vector<ArgumentSetting> arguments_;
  std::mutex mutex_;
  ArgumentFits fits_;
};

// For the search for races, which goes by the shape that a kernel requires. Returns a note if that is not the one that
// is given. Throws InputError if a kernel that uses LDS does not allow as many threads.
std::vector<std::string> CheckSearchedShape(const Program& program, const std::vector<uint32_t>& functions);

}  // namespace wavecnt::inline driver
