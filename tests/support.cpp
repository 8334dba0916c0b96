#include "support.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/load.h"
#include "kernel/wording.h"

namespace wavecnt {

std::string Source(std::string_view gpu, std::string_view body) {
  return fmt::format(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\nk:\n{}", gpu, body);
}

Program Read(const std::string& text, const ReadOptions& options) {
  return ReadProgram(DecodeSource("k.s", text), options);
}

std::vector<Finding> VerifyAll(const Program& program, Rules rules) {
  return Verify(program, FunctionsMatching(program, "*"), rules);
}

Fixed Fix(const std::string& text, Rules rules) { return FixWaits(Read(text), {.read = {}, .rules = rules}); }

Options WithRules(Rules rules, ReadOptions read) {
  Options options;
  options.read = std::move(read);
  options.enabled.rules = rules;
  options.disabled.rules = kAllRules - rules;
  options.strict = true;
  return options;
}

const std::string& TextOf(const Program& program) { return program.sources->files.front().text; }

std::string ErrorOf(const std::string& text, const ReadOptions& options) {
  try {
    Read(text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::vector<std::filesystem::path> ProjectFiles(std::string_view directory) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(WAVECNT_SOURCE_DIR) / directory)) {
    if (entry.path().extension() == ".s") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace wavecnt
