#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "analysis/load.h"
#include "kernel/binary/containers.h"
#include "measure/measure.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

constexpr std::string_view kUsage = R"(usage: wavecnt-measure mutate-waits   N FILE...    N mutants from each file
       wavecnt-measure mutate-padding N FILE...    N of each kind from each file
       wavecnt-measure mutate-barriers N FILE...   N of each kind from each text or code object
       wavecnt-measure stored-values  A=1,B=2 FILE...  what each thread stores, with those arguments
       wavecnt-measure runnable       GPU|all FILE...  the kernels whose instructions can all be run
       wavecnt-measure strip-waits    DIR FILE...  the repaired files go to DIR
       wavecnt-measure strip-padding  DIR FILE...
Counts go to standard output and single cases to standard error. It exits with 1 if an invariant is broken.
)";

bool Measure(const std::string& experiment, const std::string& argument, const std::string& path, Tally& tally) {
  if (experiment == "runnable") {
    CountRunnable(path, argument, tally);
    return true;
  }
  ReadOptions options;
  for (std::string_view settings = argument; experiment == "stored-values" && !settings.empty();)
    options.launch.arguments.push_back(ParseArgumentSetting(TakeUntil(settings, ',')));
  const std::string bytes = ReadFileBytes(path);
  const Program program = IsBinary(bytes) ? std::move(ReadCodeObject(path, "", Bytes(bytes), options).front())
                                          : ReadProgram(DecodeSource(path, bytes), options);
  Random random(program.instructions.size());
  const auto mutants = static_cast<int>(ParseInteger(argument).value_or(0));
  if (experiment == "mutate-waits") {
    MutateWaits(program, mutants, random, tally);
  } else if (experiment == "mutate-padding") {
    MutatePadding(program, mutants, random, tally);
  } else if (experiment == "mutate-barriers") {
    MutateBarriers(program, mutants, random, tally);
  } else if (experiment == "stored-values") {
    fmt::print("{}", StoredValues(program));
  } else if (experiment == "strip-waits" || experiment == "strip-padding") {
    std::filesystem::create_directories(argument);
    std::ofstream(std::filesystem::path(argument) / std::filesystem::path(path).filename())
        << StripAndFix(program, experiment == "strip-waits" ? Stripped::kCounterWaits : Stripped::kPadding, tally);
  } else {
    return false;
  }
  return true;
}

int Run(const std::vector<std::string>& arguments) {
  Tally tally;
  bool understood = arguments.size() > 2;
  for (size_t index = 2; index < arguments.size() && understood; ++index)
    understood = Measure(arguments[0], arguments[1], arguments[index], tally);
  if (!understood) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  CheckPaddingIsMissed(tally);
  for (const auto& [name, count] : tally.counts) fmt::print("{:>9}  {}\n", count, name);
  for (const std::string& detail : tally.details) fmt::print(stderr, "{}\n", detail);
  for (const std::string& failure : tally.failures) fmt::print(stderr, "FAILED {}\n", failure);
  return tally.failures.empty() ? 0 : 1;
}

}  // namespace
}  // namespace wavecnt

int main(int argc, char** argv) {
  try {
    return wavecnt::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 2;
  }
}
