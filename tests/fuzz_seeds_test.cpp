// Each fuzz target takes its seeds, and survives a few seeded changes to them.
#include <gtest/gtest.h>

#include "fuzz/readers.h"
#include "fuzz/runs.h"
#include "support.h"
#include "support/random.h"

namespace wavecnt {
namespace {

TEST(FuzzTest, SeedsAreAcceptedAndTheirMutantsSurvived) {
  Random random(1);
  for (const FuzzTarget& target : FuzzTargets()) {
    // Their seeds are built, and bad_input_test.py damages such files.
    if (target.name == "binary" || target.name == "disassembly") continue;
    if (target.name == "emulator") continue;  // It takes any bytes, and has the next test.
    int refused = 0;
    for (const auto& entry :
         std::filesystem::directory_iterator(WAVECNT_SOURCE_DIR "/tests/fuzz/seeds/" + std::string(target.name))) {
      const std::string seed = ReadFileBytes(entry.path());
      EXPECT_TRUE(target.accepts(seed)) << entry.path();
      for (int round = 0; round < 100; ++round) {
        std::string mutant = seed;
        mutant.replace(random.Below(seed.size()), random.Below(4),
                       seed.substr(random.Below(seed.size()), random.Below(4)));
        refused += target.accepts(mutant) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0) << target.name;
  }
}

// The first byte of an input chooses the GPU, and the second the job. Only a run stops an endless loop soon.
TEST(FuzzTest, RandomKernelsAreSurvivedAndManyRunToTheirEnd) {
  constexpr int kKernelsOfGpu = 100;
  constexpr char kRun = 3;
  Random random(1);
  for (const char gpu : {'\4', '\12'}) {
    int ended = 0;
    for (int round = 0; round < kKernelsOfGpu; ++round) {
      std::string input = {gpu, kRun};
      while (input.size() < 64) input += static_cast<char>(random.Below(256));
      ended += RunsRandomKernel(input) ? 1 : 0;
    }
    EXPECT_GT(ended, kKernelsOfGpu / 4);
  }
}

}  // namespace
}  // namespace wavecnt
