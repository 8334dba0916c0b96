#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "driver/options.h"
#include "verifier/fix/fix.h"

namespace wavecnt {

// A file for `gpu` whose function `k` has this body, which starts on line 3.
std::string Source(std::string_view gpu, std::string_view body);

Program Read(const std::string& text, const ReadOptions& options = {});
std::vector<Finding> VerifyAll(const Program& program, Rules rules = kDefaultRules);
Fixed Fix(const std::string& text, Rules rules = kDefaultFixRules);
// With just these rules on.
Options WithRules(Rules rules, ReadOptions read = {});
const std::string& TextOf(const Program& program);

// The message of the InputError that reading gives, or "".
std::string ErrorOf(const std::string& text, const ReadOptions& options = {});

// In the order of their names.
std::vector<std::filesystem::path> ProjectFiles(std::string_view directory);

}  // namespace wavecnt
